package xlsx

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"

	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/internal/table"
)

// The limits on unzipping, which [Format] states.
const (
	largestSheet, largestStrings, largestOtherPart = 8 << 30, 1 << 30, 64 << 20
	greatestExpansion                              = 500
)

// workbook is an open file, with all that is needed to read any of its sheets.
type workbook struct {
	*zip.ReadCloser
	sheets   []sheetEntry
	from1904 bool
	styles   []display     // by a cell's style number
	shared   *table.Column // of text
}

type sheetEntry struct{ name, part string }

type relationship struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:",attr"`
	Target string `xml:",attr"`
}

func openWorkbook(file string) (*workbook, error) {
	archive, err := zip.OpenReader(file)
	if err != nil {
		return nil, diag.Errorf("it is cut short, or not an .xlsx workbook: %w", err).
			Hintf("save an .xls file, or one with a password, as a plain .xlsx")
	}
	b := &workbook{ReadCloser: archive, shared: table.TextColumn()}
	if err := b.readContents(); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

func (b *workbook) readContents() error {
	links, err := b.relationships("")
	if err != nil {
		return err
	}
	at := slices.IndexFunc(links, func(r relationship) bool { return r.Type == "officeDocument" })
	if at < 0 {
		return errors.New("it is a zip file, but not a workbook")
	}
	var contents struct {
		Properties struct {
			From1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []struct {
			Name string `xml:"name,attr"`
			ID   string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	if err := b.decode(links[at].Target, &contents); err != nil {
		return err
	}
	b.from1904 = contents.Properties.From1904
	links, err = b.relationships(links[at].Target)
	parts := map[string]string{}
	for _, link := range links {
		switch link.Type {
		case "worksheet":
			parts[link.ID] = link.Target
		case "styles":
			err = errors.Join(err, b.readStyles(link.Target))
		case "sharedStrings":
			err = errors.Join(err, b.readStrings(link.Target))
		}
	}
	for _, sheet := range contents.Sheets {
		if part, ok := parts[sheet.ID]; ok { // the others are charts
			b.sheets = append(b.sheets, sheetEntry{sheet.Name, part})
		}
	}
	return err
}

// relationships lists a part's links, with the last word of their types and the full names of their targets.
func (b *workbook) relationships(part string) ([]relationship, error) {
	var list struct {
		Links []relationship `xml:"Relationship"`
	}
	dir, name := path.Split(part)
	err := b.decode(dir+"_rels/"+name+".rels", &list)
	for i, link := range list.Links {
		if !path.IsAbs(link.Target) {
			link.Target = path.Join(dir, link.Target)
		}
		list.Links[i] = relationship{link.ID, path.Base(link.Type), strings.TrimPrefix(link.Target, "/")}
	}
	return list.Links, err
}

// read passes a part to do. The zip reader fails if one holds more than it states.
func (b *workbook) read(part string, limit uint64, do func(io.Reader) error) error {
	at := slices.IndexFunc(b.File, func(f *zip.File) bool { return strings.EqualFold(strings.ReplaceAll(f.Name, `\`, "/"), part) })
	if at < 0 {
		return fmt.Errorf("it is damaged, or not a workbook: it has no part %s", part)
	}
	file := b.File[at]
	if err := checkExpansion(file, limit); err != nil {
		return err
	}
	in, err := file.Open()
	if err == nil {
		err = errors.Join(do(in), in.Close())
	}
	if err != nil {
		return fmt.Errorf("%s: %w", part, err)
	}
	return nil
}

func checkExpansion(file *zip.File, limit uint64) error {
	if limit = min(limit, max(largestOtherPart, greatestExpansion*file.CompressedSize64)); file.UncompressedSize64 > limit {
		return diag.Errorf("%s unzips to %d MB, and the limit for it is %d MB", file.Name, file.UncompressedSize64>>20, limit>>20).
			Hintf("save the sheet as CSV")
	}
	return nil
}

func (b *workbook) decode(part string, into any) error {
	return b.read(part, largestOtherPart, func(in io.Reader) error { return xml.NewDecoder(in).Decode(into) })
}

func (b *workbook) readStyles(part string) error {
	type numberFormat struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var styles struct {
		Custom []numberFormat `xml:"numFmts>numFmt"`
		Cells  []numberFormat `xml:"cellXfs>xf"`
	}
	err := b.decode(part, &styles)
	custom := map[int]display{}
	for _, f := range styles.Custom {
		custom[f.ID] = displayOf(f.Code)
	}
	for _, style := range styles.Cells {
		shown, ok := custom[style.ID]
		if !ok {
			shown = builtinDisplay(style.ID)
		}
		b.styles = append(b.styles, shown)
	}
	return err
}

func (b *workbook) readStrings(part string) error {
	return b.read(part, largestStrings, func(in io.Reader) error {
		m := markup{in: in}
		for m.next() {
			if string(m.name) == "si" && m.closes {
				b.shared.AppendBytes(m.takeText())
			}
			m.gather()
		}
		return m.err
	})
}
