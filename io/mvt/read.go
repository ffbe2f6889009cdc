package mvt

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/gander-geo/gander/internal/table"
)

var errMalformed = errors.New("a tile is malformed")

// Split takes a tile apart again, so that a [Builder] can put more features with
// its own. For each layer, open gives the schema to build it with, and where its
// features go; those last until add returns.
func Split(tile []byte, open func(layer string) (schema table.Schema, add func(shape, attributes []byte), err error)) error {
	return eachField(tile, func(key uint64, layer, _ []byte) error {
		if key != tileLayer {
			return nil
		}
		parts := map[uint64][][]byte{}
		err := eachField(layer, func(key uint64, content, _ []byte) error {
			parts[key] = append(parts[key], content)
			return nil
		})
		if err != nil || len(parts[layerName]) != 1 {
			return errMalformed
		}
		name := string(parts[layerName][0])
		for _, content := range parts[layerExtent] {
			if units, _ := binary.Uvarint(content); units != extent {
				return fmt.Errorf("layer %q has a grid of %d units, not %d", name, units, extent)
			}
		}
		schema, add, err := open(name)
		if err != nil {
			return err
		}
		var fields []uint64
		for _, key := range parts[layerKey] {
			at := slices.IndexFunc(schema.Fields, func(f table.Field) bool { return f.Name == string(key) })
			if at < 0 {
				return fmt.Errorf("layer %q has an undeclared attribute %q", name, key)
			}
			fields = append(fields, uint64(at))
		}
		return splitFeatures(parts[layerFeature], fields, parts[layerValue], add)
	})
}

func splitFeatures(features [][]byte, fields []uint64, values [][]byte, add func(shape, attributes []byte)) error {
	var shape, attributes []byte
	for _, feature := range features {
		shape, attributes = shape[:0], attributes[:0]
		err := eachField(feature, func(key uint64, tags, whole []byte) error {
			if key != featureTags {
				shape = append(shape, whole...)
				return nil
			}
			for len(tags) > 0 {
				field, n := binary.Uvarint(tags)
				value, m := binary.Uvarint(tags[max(n, 0):])
				if n <= 0 || m <= 0 || field >= uint64(len(fields)) || value >= uint64(len(values)) || len(attributes) > maxAttributes {
					return errMalformed
				}
				attributes, tags = appendAttribute(attributes, fields[field], values[value]), tags[n+m:]
			}
			return nil
		})
		if err != nil {
			return err
		}
		add(shape, attributes)
	}
	return nil
}

// maxAttributes is the most bytes of values that a feature read may have.
const maxAttributes = 64 << 20

// eachField visits the fields of a message, with and without their key and size.
func eachField(message []byte, visit func(key uint64, content, whole []byte) error) error {
	for len(message) > 0 {
		number, kind, size := protowire.ConsumeField(message)
		if size < 0 {
			return errMalformed
		}
		_, _, keySize := protowire.ConsumeTag(message)
		content := message[keySize:size]
		if kind == protowire.BytesType {
			content, _ = protowire.ConsumeBytes(content)
		}
		if err := visit(protowire.EncodeTag(number, kind), content, message[:size]); err != nil {
			return err
		}
		message = message[size:]
	}
	return nil
}
