package mvt

import (
	"encoding/binary"

	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/table"
)

// Builder puts features together as a layer. Its zero value is ready, and it
// reuses its memory from layer to layer.
type Builder struct {
	fields   []table.Field
	body     []byte
	features int
	keyOf    []uint64 // for each field, its number in the layer plus 1
	keys     uint64
	valueOf  map[string]uint64
	// Keys and values lie apart from the features, where they compress better.
	keyTable, valueTable []byte
	tags, feature        []byte
}

// Start begins a layer whose attributes come from rows of the given schema.
func (b *Builder) Start(name string, schema table.Schema) {
	b.fields, b.features, b.keys = schema.Fields, 0, 0
	b.body = appendField(append(b.body[:0], layerVersion, 2), layerName, name)
	b.body = binary.AppendUvarint(append(b.body, layerExtent), extent)
	b.keyOf = append(b.keyOf[:0], make([]uint64, len(b.fields))...)
	b.keyTable, b.valueTable = b.keyTable[:0], b.valueTable[:0]
	// Clearing costs as much as the map's greatest size.
	if b.valueOf == nil || len(b.valueOf) > 1024 {
		b.valueOf = map[string]uint64{}
	}
	clear(b.valueOf)
}

// Add adds a shape from a [Cutter], with what [Attributes.Append] gave for its
// row. The attributes must not change until the layer is appended.
func (b *Builder) Add(shape, attributes []byte) {
	b.tags = b.tags[:0]
	for len(attributes) > 0 {
		field, n := binary.Uvarint(attributes)
		size, m := binary.Uvarint(attributes[n:])
		value := attributes[n+m : n+m+int(size)]
		attributes = attributes[n+m+int(size):]
		if b.keyOf[field] == 0 {
			b.keys++
			b.keyOf[field], b.keyTable = b.keys, appendField(b.keyTable, layerKey, b.fields[field].Name)
		}
		number, known := b.valueOf[cast.View(value)]
		if !known {
			number = uint64(len(b.valueOf))
			b.valueOf[cast.View(value)], b.valueTable = number, appendField(b.valueTable, layerValue, value)
		}
		b.tags = binary.AppendUvarint(binary.AppendUvarint(b.tags, b.keyOf[field]-1), number)
	}
	b.feature = b.feature[:0]
	if len(b.tags) > 0 {
		b.feature = appendField(b.feature, featureTags, b.tags)
	}
	b.feature = append(b.feature, shape...)
	b.body = appendField(b.body, layerFeature, b.feature)
	b.features++
}

// Append adds the layer to a tile, unless it has no features.
func (b *Builder) Append(tile []byte) []byte {
	if b.features == 0 {
		return tile
	}
	tile = binary.AppendUvarint(append(tile, tileLayer), uint64(len(b.body)+len(b.keyTable)+len(b.valueTable)))
	return append(append(append(tile, b.body...), b.keyTable...), b.valueTable...)
}
