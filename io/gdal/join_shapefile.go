package gdal

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
)

// Where the headers hold what depends on all records. Sizes in a .shp or .shx file count pairs of bytes.
const (
	shapeSizeAt, shapeRangesAt                = 24, 36
	tableRowsAt, tableStartAt, tableRowSizeAt = 4, 8, 10
	endOfTable                                = 0x1a
)

// shapefileJoiner makes one Shapefile of the records of many that have the same fields.
type shapefileJoiner struct {
	shapes, index, table *os.File
	// numbered is set if the rows have no columns, so that GDAL makes one of their numbers.
	numbered             bool
	shapeHead, tableHead []byte // of the first piece
	rows                 int
	shapeSize, tableSize int
}

func (j *shapefileJoiner) open(path string) (err error) {
	if j.shapes, err = os.Create(path); err != nil {
		return err
	}
	if j.index, err = os.Create(withSuffix(path, ".shx")); err != nil {
		return err
	}
	j.table, err = os.Create(withSuffix(path, ".dbf"))
	return err
}

// add appends a piece's records, which it renumbers in place.
func (j *shapefileJoiner) add(p piece) error {
	shapes, index, table := p.file(".shp"), p.file(".shx")[shapeHeaderSize:], p.file(".dbf")
	start, width := int(binary.LittleEndian.Uint16(table[tableStartAt:])), int(binary.LittleEndian.Uint16(table[tableRowSizeAt:]))
	if j.shapeHead == nil {
		j.shapeHead, j.tableHead = bytes.Clone(shapes[:shapeHeaderSize]), bytes.Clone(table[:start])
		j.shapeSize, j.tableSize = shapeHeaderSize, start
	} else if !bytes.Equal(table[tableStartAt:start], j.tableHead[tableStartAt:]) {
		return errors.New("a value is wider than its field")
	}
	rows := len(index) / shapeEntrySize
	shapes, table = shapes[shapeHeaderSize:], table[start:start+rows*width]
	if max(j.shapeSize+len(shapes), j.tableSize+len(table)) >= math.MaxInt32 {
		return diag.Errorf("a Shapefile's .shp and .dbf files hold at most 2 GB each").Hintf("write a GeoPackage")
	}
	for row := range rows {
		entry := index[row*shapeEntrySize:]
		at := 2*int(binary.BigEndian.Uint32(entry)) - shapeHeaderSize
		binary.BigEndian.PutUint32(entry, uint32((j.shapeSize+at)/2))
		binary.BigEndian.PutUint32(shapes[at:], uint32(j.rows+row+1))
		if j.numbered {
			copy(table[row*width:], fmt.Sprintf("%*d", width, j.rows+row))
		}
	}
	err := errors.Join(writeAt(j.shapes, shapes, j.shapeSize), writeAt(j.table, table, j.tableSize),
		writeAt(j.index, index, shapeHeaderSize+j.rows*shapeEntrySize))
	j.rows, j.shapeSize, j.tableSize = j.rows+rows, j.shapeSize+len(shapes), j.tableSize+len(table)
	return err
}

// finish writes the headers.
func (j *shapefileJoiner) finish(r ranges) error {
	for i := range r {
		if r[i].least > r[i].most {
			r[i] = span{}
		}
	}
	head := geom.AppendOrdinates(j.shapeHead[:shapeRangesAt], r[0].least, r[1].least, r[0].most, r[1].most, r[2].least, r[2].most, r[3].least, r[3].most)
	for file, size := range map[*os.File]int{j.shapes: j.shapeSize, j.index: shapeHeaderSize + j.rows*shapeEntrySize} {
		binary.BigEndian.PutUint32(head[shapeSizeAt:], uint32(size/2))
		if err := writeAt(file, head, 0); err != nil {
			return err
		}
	}
	binary.LittleEndian.PutUint32(j.tableHead[tableRowsAt:], uint32(j.rows))
	return errors.Join(writeAt(j.table, j.tableHead, 0), writeAt(j.table, []byte{endOfTable}, j.tableSize))
}

func (j *shapefileJoiner) close() (err error) {
	for _, file := range []*os.File{j.shapes, j.index, j.table} {
		if file != nil {
			err = errors.Join(err, file.Close())
		}
	}
	return err
}

func writeAt(file *os.File, data []byte, offset int) error {
	_, err := file.WriteAt(data, int64(offset))
	return err
}

// ranges is the values that x, y, z and m have had.
type ranges [4]span

type span struct{ least, most float64 }

func noRanges() ranges {
	none := span{math.Inf(1), math.Inf(-1)}
	return ranges{none, none, none, none}
}

// cover passes over NaN.
func (s *span) cover(o span) {
	if o.least < s.least {
		s.least = o.least
	}
	if o.most > s.most {
		s.most = o.most
	}
}

func (r *ranges) addShapes(c *table.Column) {
	for row := range c.Len {
		g := c.Geometry(row)
		g.EachRun(func(ordinates []float64, stride int) {
			for axis := range stride {
				s := &r[axis]
				if axis == 2 && !g.Layout().HasZ() {
					s = &r[3]
				}
				for i := axis; i < len(ordinates); i += stride {
					s.cover(span{ordinates[i], ordinates[i]})
				}
			}
		})
	}
}
