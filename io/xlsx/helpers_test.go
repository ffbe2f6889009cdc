package xlsx

import (
	"archive/zip"
	"bytes"
	"errors"
	"testing"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/testkit"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/internal/textfile/texttest"
)

func read(t *testing.T, r format.Request) (texttest.Result, error) {
	t.Helper()
	return texttest.Read(t, open, r, 1<<20)
}

// handwritten is a workbook of one sheet, whose styles are plain, date, time, elapsed time and a number with a unit.
func handwritten(t *testing.T, properties, rows string) format.Request {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, text := range map[string]string{
		"_rels/.rels": `<Relationships><Relationship Id="a" Type="x/officeDocument" Target="/xl/book.xml"/></Relationships>`,
		"xl/book.xml": `<workbook xmlns:r="r"><workbookPr ` + properties + `/><sheets><sheet name="chart" r:id="d"/><sheet name="ponds" r:id="a"/></sheets></workbook>`,
		"xl/_rels/book.xml.rels": `<Relationships><Relationship Id="a" Type="x/worksheet" Target="s.xml"/><Relationship Id="b" Type="x/styles" Target="y.xml"/>
			<Relationship Id="c" Type="x/sharedStrings" Target="../t.xml"/><Relationship Id="d" Type="x/chartsheet" Target="c.xml"/></Relationships>`,
		"xl/y.xml": `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="[$-409]d\ mmm"/><numFmt numFmtId="165" formatCode="[Red]0.0&quot; days&quot;"/></numFmts>
			<cellXfs><xf numFmtId="0"/><xf numFmtId="164"/><xf numFmtId="20"/><xf numFmtId="46"/><xf numFmtId="165"/></cellXfs></styleSheet>`,
		"t.xml":    `<sst><si><t/></si><si> <r><t>a &amp;</t></r> <r><t> b_x000D_</t></r><rPh><t>sound</t></rPh></si></sst>`,
		"xl/s.xml": `<?xml version="1.0"?><x:worksheet><x:sheetData>` + rows + `</x:sheetData></x:worksheet>`,
	} {
		testkit.Must(testkit.Must(archive.Create(name)).Write([]byte(text)))
	}
	testkit.Equal(t, archive.Close(), nil)
	return texttest.Request(t, "a.xlsx", file.String())
}

// write adds a layer to the workbook that r names.
func write(t *testing.T, r format.Request, keep bool, name, system string, columns ...[]string) error {
	t.Helper()
	schema, b := texttest.Rows(t, columns...)
	return work.Run(t.Context(), 1, func(w *work.Worker) (err error) {
		sink := testkit.Must(create(w, format.Target{Path: r.Path, Keep: keep, TempDir: r.TempDir}))
		defer func() { err = errors.Join(err, sink.Close()) }()
		layer, err := sink.Layer(w, format.Layer{Name: name, Schema: schema, CRS: testkit.Must(r.Catalog.Lookup(system))})
		if err != nil {
			return err
		}
		commit, err := layer.Encode(w, b)
		if err != nil {
			return err
		}
		return errors.Join(commit(), layer.Finish(w), sink.Finish(w))
	})
}
