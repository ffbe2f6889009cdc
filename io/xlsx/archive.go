package xlsx

import (
	"errors"
	"fmt"
	"html"
	"io"
	"os"
	"strings"

	"github.com/klauspost/compress/zip"

	"github.com/gander-geo/gander/geom/work"
)

const (
	xmlHeader    = `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n"
	mainSpace    = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
	linkSpace    = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	packageSpace = "http://schemas.openxmlformats.org/package/2006"
	contentType  = "application/vnd.openxmlformats-officedocument.spreadsheetml."

	firstCustomFormat = 164
)

// Finish zips the sheets with the parts that tie them together.
func (s *sink) Finish(*work.Worker) (err error) {
	file, err := os.Create(s.target.Path)
	if err != nil {
		return err
	}
	archive := zip.NewWriter(file)
	defer func() { err = errors.Join(err, archive.Close(), file.Close()) }()
	for _, part := range s.smallParts() {
		out, err := archive.CreateHeader(entry(part.name))
		if err != nil {
			return err
		}
		if _, err := io.WriteString(out, xmlHeader+part.text); err != nil {
			return err
		}
	}
	for i, sheet := range s.sheets {
		if err := sheet.copyTo(archive, "xl/"+sheetPart(i)); err != nil {
			return err
		}
	}
	return nil
}

// entry is dated at the start of zip's calendar, so that the same rows give the same file.
func entry(name string) *zip.FileHeader {
	const firstDay, deflateVersion = 1<<5 | 1, 20
	return &zip.FileHeader{Name: name, Method: zip.Deflate, ModifiedDate: firstDay, ReaderVersion: deflateVersion, CreatorVersion: deflateVersion} //nolint:staticcheck // CreateRaw ignores Modified
}

func sheetPart(i int) string { return fmt.Sprintf("worksheets/sheet%d.xml", i+1) }

func (s *sheetWriter) copyTo(archive *zip.Writer, name string) error {
	compressed, err := s.file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	header := entry(name)
	header.CRC32, header.UncompressedSize64, header.CompressedSize64 = s.checksum, s.size, uint64(compressed)
	out, err := archive.CreateRaw(header)
	if err == nil {
		_, err = io.Copy(out, io.NewSectionReader(s.file, 0, compressed))
	}
	return err
}

type part struct{ name, text string }

func (s *sink) smallParts() []part {
	override := func(name, kind string) string {
		return `<Override PartName="/xl/` + name + `" ContentType="` + contentType + kind + `+xml"/>`
	}
	link := func(id, kind, target string) string {
		return `<Relationship Id="` + id + `" Type="` + linkSpace + "/" + kind + `" Target="` + target + `"/>`
	}
	var types, links, sheets, names strings.Builder
	for i, sheet := range s.sheets {
		id := fmt.Sprint("rId", i+1)
		types.WriteString(override(sheetPart(i), "worksheet"))
		links.WriteString(link(id, "worksheet", sheetPart(i)))
		fmt.Fprintf(&sheets, `<sheet name="%s" sheetId="%d" r:id="%s"/>`, html.EscapeString(sheet.layer.Name), i+1, id)
		if formula := crsFormula(sheet.layer); formula != "" {
			fmt.Fprintf(&names, `<definedName name="%s" localSheetId="%d">%s</definedName>`, crsName, i, html.EscapeString(formula))
		}
	}
	contents := "<sheets>" + sheets.String() + "</sheets>"
	if names.Len() > 0 {
		contents += "<definedNames>" + names.String() + "</definedNames>"
	}
	const linksStart = `<Relationships xmlns="` + packageSpace + `/relationships">`
	return []part{
		{"[Content_Types].xml", `<Types xmlns="` + packageSpace + `/content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
			`<Default Extension="xml" ContentType="application/xml"/>` +
			override("workbook.xml", "sheet.main") + override("styles.xml", "styles") + types.String() + "</Types>"},
		{"_rels/.rels", linksStart + link("rId1", "officeDocument", "xl/workbook.xml") + "</Relationships>"},
		{"xl/workbook.xml", `<workbook xmlns="` + mainSpace + `" xmlns:r="` + linkSpace + `">` + contents + "</workbook>"},
		{"xl/_rels/workbook.xml.rels", linksStart + links.String() + link("rIdStyles", "styles", "styles.xml") + "</Relationships>"},
		{"xl/styles.xml", styleSheet()},
	}
}

func styleSheet() string {
	const plain = ` fontId="0" fillId="0" borderId="0"`
	var formats, styles string
	for i, code := range timeFormats() {
		formats += fmt.Sprintf(`<numFmt numFmtId="%d" formatCode="%s"/>`, firstCustomFormat+i, code)
		styles += fmt.Sprintf(`<xf numFmtId="%d"%s xfId="0" applyNumberFormat="1"/>`, firstCustomFormat+i, plain)
	}
	return `<styleSheet xmlns="` + mainSpace + `"><numFmts>` + formats + `</numFmts>` +
		`<fonts><font><sz val="11"/><name val="Calibri"/></font></fonts>` +
		`<fills><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>` +
		`<borders><border/></borders><cellStyleXfs><xf numFmtId="0"` + plain + `/></cellStyleXfs>` +
		`<cellXfs><xf numFmtId="0"` + plain + ` xfId="0"/>` + styles + `</cellXfs>` +
		`<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`
}
