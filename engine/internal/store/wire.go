package store

import (
	"bytes"
	"encoding/json"

	"github.com/gander-geo/gander/internal/table"
)

// Encode is a batch as a page that carries its types, for another process of the same program.
func Encode(b *table.Batch) ([]byte, error) {
	types, err := json.Marshal(typesOf(b))
	return appendBatch(appendSlice(make([]byte, 0, b.Size()+b.Size()/2), types), b), err
}

// Decode reads what Encode made.
func Decode(data []byte) (*table.Batch, error) {
	data = bytes.Clone(data) // the batch uses it in place, and needs it aligned
	var types []*table.Type
	if err := json.Unmarshal(readSlice[byte](&data), &types); err != nil {
		return nil, err
	}
	return readBatch(data, types), nil
}
