package xlsx

import (
	"crypto/rand"
	"errors"
	"fmt"
	"html"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// extension adds to an existing workbook, which it holds in memory.
type extension struct {
	before  *workbook
	file    *excelize.File
	styles  []int // for each of timeFormats
	taken   map[string]bool
	replace bool // sheets, rather than add rows to them
}

func extend(path string, replace bool) (format.Sink, error) {
	before, err := openWorkbook(path)
	if err != nil {
		return nil, fmt.Errorf("the existing workbook: %w", err)
	}
	e := &extension{before: before, taken: map[string]bool{}, replace: replace}
	if e.file, err = excelize.OpenFile(path, excelize.Options{UnzipSizeLimit: largestStrings, UnzipXMLSizeLimit: largestStrings}); err != nil {
		return nil, errors.Join(fmt.Errorf("the existing workbook: %w", err), before.Close())
	}
	for _, code := range timeFormats() {
		style, err := e.file.NewStyle(&excelize.Style{CustomNumFmt: &code})
		if e.styles = append(e.styles, style); err != nil {
			return nil, errors.Join(err, e.Close())
		}
	}
	return e, nil
}

func (e *extension) Layer(w *work.Worker, l format.Layer) (format.LayerWriter, error) {
	if err := checkLayer(l, e.taken); err != nil {
		return nil, err
	}
	a := &appender{extension: e, layer: l}
	var err error
	switch at := slices.IndexFunc(e.before.sheets, func(s sheetEntry) bool { return strings.EqualFold(s.name, l.Name) }); {
	case at < 0:
		_, err = e.file.NewSheet(l.Name)
	case e.replace:
		err = e.renew(e.before.sheets[at].name, l.Name)
	default:
		a.layer.Name = e.before.sheets[at].name
		err = a.findEnd(e.before.sheets[at])
	}
	if err != nil {
		return nil, err
	}
	switch stated, own := a.statedCRS(), crsFormula(l); {
	case stated != "" && stated != own:
		return nil, diag.Errorf("cannot append to sheet %q: its CRS is %s, and the layer's is %q", l.Name, stated, l.CRS.String())
	case stated != own && a.rows == 0:
		err = e.file.SetDefinedName(&excelize.DefinedName{Name: crsName, RefersTo: own, Scope: a.layer.Name})
	}
	if err == nil && a.rows == 0 {
		err = writeHeader(w, a, l)
	}
	return a, err
}

// renew removes a sheet, and adds an empty one last. A workbook may never be
// without sheets, so a spare stands in meanwhile.
func (e *extension) renew(old, name string) error {
	spare := rand.Text()
	if _, err := e.file.NewSheet(spare); err != nil {
		return err
	}
	if err := e.file.DeleteSheet(old); err != nil {
		return err
	}
	return e.file.SetSheetName(spare, name)
}

func (e *extension) Finish(*work.Worker) error { return e.file.Save() }

func (e *extension) Close() error { return errors.Join(e.before.Close(), e.file.Close()) }

// appender adds rows to the end of a sheet.
type appender struct {
	*extension
	layer format.Layer
	rows  int // the number of the last
}

// findEnd also checks that a sheet with any rows has the layer's columns.
func (a *appender) findEnd(sheet sheetEntry) error {
	_, err := a.before.eachRow(sheet, func(r *row) error {
		a.rows = r.number
		return nil
	})
	if err != nil || a.rows == 0 {
		return err
	}
	names, _, err := a.before.findHeading(sheet, format.Request{Warn: func(string) {}})
	own := a.layer.Schema.Names()
	if err == nil && !slices.EqualFunc(names, own, func(a, b string) bool { return strings.EqualFold(a, strings.TrimSpace(b)) }) {
		return diag.Errorf("cannot append to sheet %q: its columns are %s, and the layer's are %s", sheet.name, strings.Join(names, ", "), strings.Join(own, ", ")).
			Hintf("write to another layer, or set `overwrite: true`")
	}
	return err
}

func (a *appender) statedCRS() string {
	for _, name := range a.file.GetDefinedName() {
		if name.Name == crsName && name.Scope == a.layer.Name {
			return name.RefersTo
		}
	}
	return ""
}

func (a *appender) Encode(_ *work.Worker, b *table.Batch) (func() error, error) {
	columns, err := toCells(b, a.layer.Schema, a.before.from1904)
	return func() error {
		err := checkRows(a.layer.Name, a.rows+b.Len)
		for row := 0; err == nil && row < b.Len; row++ {
			a.rows++
			for i, c := range columns {
				if err == nil && !c.IsNull(row) {
					err = a.set(columnLetters(i)+strconv.Itoa(a.rows), c, row)
				}
			}
		}
		return err
	}, err
}

func (a *appender) set(reference string, c cellColumn, row int) error {
	sheet := a.layer.Name
	switch c.Type.Kind {
	case table.Text:
		// Excelize escapes for XML alone, and cuts a long text short.
		text := html.UnescapeString(string(appendEscaped(nil, c.Bytes(row))))
		if isLonger(text, longestText) {
			return diag.Errorf("the text for cell %s is over 32,767 characters with its control characters escaped", reference)
		}
		return a.file.SetCellStr(sheet, reference, text)
	case table.Bool:
		return a.file.SetCellBool(sheet, reference, table.Values[bool](c.Column)[row])
	}
	err := a.file.SetCellFloat(sheet, reference, table.Values[float64](c.Column)[row], -1, 64)
	if err == nil && c.style > 0 {
		err = a.file.SetCellStyle(sheet, reference, reference, a.styles[c.style-1])
	}
	return err
}

func (a *appender) Finish(*work.Worker) error { return nil }
