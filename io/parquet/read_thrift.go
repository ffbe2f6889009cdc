package parquet

import (
	"errors"

	"github.com/parquet-go/parquet-go/encoding/thrift"
)

// unmarshal reads a struct from the start of data, and gives its size.
func unmarshal(data []byte, value any) (int, error) {
	reader := new(thrift.CompactProtocol).NewReaderFromBytes(data)
	// The decoder follows fields that it does not know to any depth.
	if err := walkThrift(reader, thrift.STRUCT, maxDepth); err != nil {
		return 0, err
	}
	reader.ResetBytes(data)
	err := thrift.NewDecoder(reader).Decode(value)
	return reader.BytesRead(), err
}

// walkThrift passes over a value that may be nested depth levels deep.
func walkThrift(r thrift.Reader, t thrift.Type, depth int) (err error) {
	if depth == 0 {
		return errors.New("too deeply nested")
	}
	switch t {
	case thrift.TRUE, thrift.FALSE, thrift.I8:
		_, err = r.ReadInt8()
	case thrift.I16, thrift.I32, thrift.I64:
		_, err = r.ReadInt64()
	case thrift.DOUBLE:
		_, err = r.ReadFloat64()
	case thrift.BINARY:
		_, err = r.ReadBytes()
	case thrift.LIST, thrift.SET:
		var list thrift.List
		for list, err = r.ReadList(); err == nil && list.Size > 0; list.Size-- {
			err = walkThrift(r, list.Type, depth-1)
		}
	case thrift.STRUCT:
		err = walkFields(r, depth-1)
	default:
		err = errors.New("a type that Parquet does not use")
	}
	return err
}

func walkFields(r thrift.Reader, depth int) error {
	for {
		field, err := r.ReadField()
		if err != nil || field.Type == thrift.STOP {
			return err
		}
		if field.Type == thrift.TRUE || field.Type == thrift.FALSE {
			continue // the type is the value
		}
		if err := walkThrift(r, field.Type, depth); err != nil {
			return err
		}
	}
}
