package postgres

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
)

// The server counts from 2000, and tables from 1970.
const (
	epochDays   = 10_957
	epochMicros = epochDays * table.MicrosPerDay
)

// The days that stand in for infinite dates: 0001-01-01 and 9999-12-31.
const firstDay, lastDay = -719_162, 2_932_896

// sridFlag marks the type of an EWKB geometry that has an SRID behind it.
const sridFlag = 0x2000_0000

var errMalformed = errors.New("the server's rows do not match the table's description: was it altered meanwhile?")

// cell is where a value lies. A size of -1 is NULL.
type cell struct{ at, size int32 }

// nextCell reads the value at an offset, and gives the offset after it; -1 if there is no whole value.
func nextCell(data []byte, at int) (cell, int) {
	if at+4 > len(data) {
		return cell{}, -1
	}
	size := int32(binary.BigEndian.Uint32(data[at:]))
	end := at + 4 + int(max(size, 0))
	if end > len(data) {
		return cell{}, -1
	}
	return cell{int32(at + 4), size}, end
}

// decoder makes columns of the values in some rows.
type decoder struct {
	data     []byte
	srid     int // that every geometry with one must have; 0 for any
	infinite int
}

func (d *decoder) bytes(c cell) []byte { return d.data[c.at : c.at+max(c.size, 0)] }

func (d *decoder) column(t table.Type, cells []cell) (*table.Column, error) {
	switch {
	case t.Kind == table.List:
		return d.lists(t, cells)
	case t.Kind == table.Decimal:
		return d.decimals(t, cells)
	case !t.Kind.IsBytes():
		return d.fixed(t, cells)
	}
	size := 0
	for _, c := range cells {
		size += int(max(c.size, 0))
	}
	out := table.NewColumn(t, len(cells)).Reserve(size)
	for _, c := range cells {
		switch {
		case c.size < 0:
			out.AppendNull()
		case t.Kind == table.Geometry:
			if err := d.appendGeometry(out, d.bytes(c)); err != nil {
				return nil, err
			}
		default:
			out.AppendBytes(d.bytes(c))
		}
	}
	return out, nil
}

// appendGeometry takes the SRID out, after which most EWKB needs no further change.
func (d *decoder) appendGeometry(out *table.Column, ewkb []byte) error {
	if len(ewkb) < 9 || ewkb[0] != 1 || binary.LittleEndian.Uint32(ewkb[1:])&sridFlag == 0 {
		out.AppendBytes(ewkb)
		return nil
	}
	if srid := int(binary.LittleEndian.Uint32(ewkb[5:])); d.srid != 0 && srid != d.srid {
		return diag.Errorf("it mixes the SRIDs %d and %d", d.srid, srid).Hintf("read a view that brings them to one with ST_Transform")
	}
	out.Data = binary.LittleEndian.AppendUint32(append(out.Data, 1), binary.LittleEndian.Uint32(ewkb[1:])&^sridFlag)
	out.AppendBytes(ewkb[9:])
	return nil
}

func (d *decoder) fixed(t table.Type, cells []cell) (*table.Column, error) {
	width := t.Kind.Width()
	out := table.NewColumn(t, len(cells))
	out.Len, out.Data = len(cells), out.Data[:len(cells)*width]
	for row, c := range cells {
		if c.size < 0 {
			out.Nulls.Add(row)
			continue
		}
		if int(c.size) != width {
			return nil, errMalformed
		}
		from, to := d.data[c.at:], out.Data[row*width:]
		switch width {
		case 1:
			to[0] = from[0]
		case 2:
			binary.NativeEndian.PutUint16(to, binary.BigEndian.Uint16(from))
		case 4:
			binary.NativeEndian.PutUint32(to, binary.BigEndian.Uint32(from))
		case 8:
			binary.NativeEndian.PutUint64(to, binary.BigEndian.Uint64(from))
		default:
			table.Values[table.Span](out)[row] = table.Span{
				Micros: int64(binary.BigEndian.Uint64(from)), Days: int32(binary.BigEndian.Uint32(from[8:])), Months: int32(binary.BigEndian.Uint32(from[12:])),
			}
		}
	}
	switch t.Kind {
	case table.Date:
		d.infinite += fromEpoch(table.Values[int32](out), epochDays, math.MaxInt32, firstDay, lastDay)
	case table.Timestamp, table.TimestampTZ:
		d.infinite += fromEpoch(table.Values[int64](out), epochMicros, math.MaxInt64, firstDay*table.MicrosPerDay, (lastDay+1)*table.MicrosPerDay-1_000_000)
	}
	return out, nil
}

// fromEpoch counts from 1970 instead, and puts first and last in place of the infinities, which it counts.
func fromEpoch[T int32 | int64](values []T, epoch, infinity, first, last T) (infinite int) {
	for i, value := range values {
		switch {
		case value > infinity-epoch:
			values[i], infinite = last, infinite+1
		case value == -infinity-1:
			values[i], infinite = first, infinite+1
		default:
			values[i] += epoch
		}
	}
	return infinite
}

// decimals come as text.
func (d *decoder) decimals(t table.Type, cells []cell) (*table.Column, error) {
	values := make([]table.Wide, len(cells))
	var nulls table.Mask
	for row, c := range cells {
		var ok bool
		if c.size < 0 {
			nulls.Add(row)
		} else if values[row], ok = cast.ParseDecimal(cast.View(d.bytes(c)), t); !ok {
			return nil, diag.Errorf("it holds %.50s, which %s cannot", d.bytes(c), t).Hintf("make it DOUBLE with the source's `types`")
		}
	}
	return table.FromValues(t, values, nulls), nil
}

// lists reads arrays: the number of dimensions, flags, the items' type, then a
// length and a lower bound for each dimension, then the items.
func (d *decoder) lists(t table.Type, cells []cell) (_ *table.Column, err error) {
	const header, dimension = 12, 8
	out := &table.Column{Type: t, Len: len(cells), Offsets: make([]int, 1, len(cells)+1), Children: make([]*table.Column, 1)}
	var items []cell
	for row, c := range cells {
		switch {
		case c.size < 0:
			out.Nulls.Add(row)
		case c.size < header:
			return nil, errMalformed
		case binary.BigEndian.Uint32(d.bytes(c)) > 1:
			return nil, diag.Errorf("it holds an array of several dimensions, but is declared with one").Hintf("make it JSON with the source's `types`")
		}
		for at, end := int(c.at)+header+dimension, int(c.at+c.size); at < end; {
			var item cell
			if item, at = nextCell(d.data[:end], at); at < 0 {
				return nil, errMalformed
			}
			items = append(items, item)
		}
		out.Offsets = append(out.Offsets, len(items))
	}
	out.Children[0], err = d.column(t.Item(), items)
	return out, err
}
