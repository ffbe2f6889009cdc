package gdal

// #include "late.h"
import "C"

import (
	"crypto/rand"
	"runtime"
	"unsafe"

	"github.com/gander-geo/gander/internal/table"
)

// piece is the folder, in GDAL's memory, of a whole file that holds some of a layer's
// rows. Workers make pieces side by side, and their records are then joined. That
// also leaves the disk to Go: GDAL writes a record at a time, and hides some failures.
type piece string

func newPiece() piece { return piece("/vsimem/" + rand.Text()) }

func (p piece) remove() {
	var c arena
	defer c.free()
	C.late_VSIRmdirRecursive(c.text(string(p)))
}

// render makes a piece, which lasts until use returns. Rows may be nil.
func (s *sink) render(plan filePlan, suffix string, rows *table.Batch, use func(piece) error) error {
	p := newPiece()
	defer p.remove()
	if err := s.writeFile(plan, p.path(suffix), rows); err != nil {
		return err
	}
	return use(p)
}

func (p piece) path(suffix string) string { return string(p) + "/piece" + suffix }

// file views the bytes of one of the piece's files.
func (p piece) file(suffix string) []byte {
	var c arena
	defer c.free()
	var size C.vsi_l_offset
	data := C.late_VSIGetMemFileBuffer(c.text(p.path(suffix)), &size, 0)
	return unsafe.Slice((*byte)(data), size)
}

// inMemory lets GDAL read some bytes as a file, until use returns.
func inMemory(suffix string, data []byte, use func(path string) error) error {
	p := newPiece()
	var c arena
	defer c.free()
	var pinned runtime.Pinner
	defer pinned.Unpin()
	defer p.remove()
	pinned.Pin(&data[0])
	C.late_VSIFCloseL(C.late_VSIFileFromMemBuffer(c.text(p.path(suffix)), (*C.GByte)(&data[0]), C.vsi_l_offset(len(data)), 0))
	return use(p.path(suffix))
}
