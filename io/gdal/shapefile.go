package gdal

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/internal/files"
)

const (
	shapeMagic      = "\x00\x00\x27\x0a"
	shapeHeaderSize = 100
	shapeEntrySize  = 8 // of a record in the .shx file
	tableHeaderSize = 32
	largestSidecar  = 64 << 10
)

// shapefilesAt lists the Shapefiles that a path is, or that a folder holds.
func shapefilesAt(path string) (found []string) {
	if entries, err := os.ReadDir(path); err == nil {
		for _, entry := range entries {
			if files.HasSuffix(entry.Name(), ".shp") && !strings.HasPrefix(entry.Name(), ".") && !files.HasSuffix(path, ".gdb") {
				found = append(found, filepath.Join(path, entry.Name()))
			}
		}
		return found
	}
	if head, _, _ := files.Head(path, len(shapeMagic)); string(head) == shapeMagic || files.HasSuffix(path, ".dbf") {
		return []string{path}
	}
	return nil
}

// shapefile maps the lower-case suffix of each file of a set to its path.
type shapefile map[string]string

func openShapefile(w *work.Worker, r format.Request, paths []string) (format.Source, error) {
	var layers []string
	for _, path := range paths {
		layers = append(layers, stemOf(path))
	}
	picked, err := format.PickLayer(r.Layer, layers)
	if err != nil {
		return nil, err
	}
	set, err := findSidecars(paths[picked])
	if err != nil {
		return nil, err
	}
	// With no ENCODING, GDAL leaves the bytes alone. It would drop those that it cannot convert.
	s := &source{drivers: []string{shapefileDriver}, options: []string{"ENCODING="}}
	if s.size, err = set.check(); err != nil {
		return nil, err
	}
	if err := set.readSettings(r, s); err != nil {
		return nil, err
	}
	if s.path, err = set.link(r, layers[picked]); err != nil {
		return nil, err
	}
	if set[".dbf"] == "" {
		r.Warn("it has no .dbf file, and so no attributes")
	}
	r.Layer = ""
	opened, err := describe(w, r, s)
	s.info.Layers = layers
	return opened, err
}

// findSidecars matches names in any letter case, and prefers the stem as it is spelt.
func findSidecars(path string) (shapefile, error) {
	entries, err := os.ReadDir(filepath.Dir(path))
	set, stem := shapefile{}, stemOf(path)
	for _, entry := range entries {
		name, suffix := stemOf(entry.Name()), strings.ToLower(filepath.Ext(entry.Name()))
		if name == stem || set[suffix] == "" && strings.EqualFold(name, stem) {
			set[suffix] = filepath.Join(filepath.Dir(path), entry.Name())
		}
	}
	if files.HasSuffix(path, ".dbf") {
		set[".dbf"] = path
	} else if !files.HasSuffix(path, ".shx") {
		set[".shp"] = path
	}
	return set, err
}

// check compares each file with its own header and with the others, since GDAL
// reads what it can of a short one. It gives the size of the data.
func (f shapefile) check() (size int64, err error) {
	shapes := int64(-1)
	if f[".shp"] != "" {
		if f[".shx"] == "" {
			return 0, diag.Errorf("its .shx file is missing").Hintf("keep a Shapefile's .shp, .shx and .dbf files together")
		}
		index, indexErr := checkShapeFile(f[".shx"])
		if size, err = checkShapeFile(f[".shp"]); err != nil || indexErr != nil {
			return 0, errors.Join(err, indexErr)
		}
		shapes = (index - shapeHeaderSize) / shapeEntrySize
	}
	if f[".dbf"] == "" {
		return size, nil
	}
	head, actual, err := files.Head(f[".dbf"], tableHeaderSize)
	if err != nil {
		return 0, err
	}
	if len(head) < tableHeaderSize {
		return 0, errShort(f[".dbf"], actual, tableHeaderSize)
	}
	records := int64(binary.LittleEndian.Uint32(head[4:]))
	start, width := int64(binary.LittleEndian.Uint16(head[8:])), int64(binary.LittleEndian.Uint16(head[10:]))
	switch stated := start + records*width; {
	case start < tableHeaderSize || width == 0:
		return 0, diag.Errorf("the header of %s is damaged", filepath.Base(f[".dbf"]))
	case actual < stated:
		return 0, errShort(f[".dbf"], actual, stated)
	case shapes >= 0 && shapes != records:
		return 0, diag.Errorf("it has %d shapes, but %s has %d records", shapes, filepath.Base(f[".dbf"]), records).
			Hintf("its files are damaged, or do not belong together")
	}
	return size + actual, nil
}

// checkShapeFile gives the size that a .shp or .shx file states, if it has that many bytes.
func checkShapeFile(path string) (int64, error) {
	head, actual, err := files.Head(path, shapeHeaderSize)
	if err != nil {
		return 0, err
	}
	stated := int64(shapeHeaderSize)
	if len(head) == shapeHeaderSize {
		stated = max(stated, 2*int64(binary.BigEndian.Uint32(head[24:])))
	}
	if actual < stated {
		return 0, errShort(path, actual, stated)
	}
	return stated, nil
}

func errShort(path string, actual, stated int64) error {
	return diag.Errorf("%s is cut short: it has %d bytes, and should have at least %d", filepath.Base(path), actual, stated).
		Hintf("copy or download it again")
}

// readSettings finds the CRS and any encoding that outranks the DBF header's.
func (f shapefile) readSettings(r format.Request, s *source) error {
	definition, err := f.text(".prj")
	if err != nil {
		return err
	}
	if s.info.CRS, err = parseCRS(r, definition); err != nil {
		return err
	}
	name := r.Encoding
	if name == "" {
		if name, err = f.text(".cpg"); err != nil {
			return err
		}
	}
	s.encoding, err = codePage(name)
	return err
}

func (f shapefile) text(suffix string) (string, error) {
	if f[suffix] == "" {
		return "", nil
	}
	text, _, err := files.Head(f[suffix], largestSidecar)
	return string(bytes.Trim(text, "\ufeff \t\r\n\x00")), err
}

// link gives GDAL the files under the names that it looks for, and returns the main one.
// Without the .prj file, it does not search the CRS database for every worker.
func (f shapefile) link(r format.Request, stem string) (string, error) {
	dir, err := r.TempDir()
	if err != nil {
		return "", err
	}
	suffixes := slices.DeleteFunc([]string{".shp", ".dbf", ".shx", ".qix", ".sbn"}, func(suffix string) bool { return f[suffix] == "" })
	for _, suffix := range suffixes {
		if err := os.Symlink(f[suffix], filepath.Join(dir, stem+suffix)); err != nil {
			return "", err
		}
	}
	return filepath.Join(dir, stem+suffixes[0]), nil
}
