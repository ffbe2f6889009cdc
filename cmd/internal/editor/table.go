package editor

import (
	"cmp"
	"encoding/csv"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/gander-geo/gander/engine"
)

const (
	pageRows = 100
	// The most characters of a value to show.
	tableWidth = 300
	popupWidth = 2000
)

// view is a choice and order of rows.
type view struct {
	search, sort string
	descending   bool
}

func (k *keptRows) rowsFor(r *http.Request) []int {
	v := view{strings.ToLower(r.FormValue("search")), r.FormValue("sort"), r.FormValue("descending") == "true"}
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.order == nil || k.view != v {
		k.view, k.order = v, matching(k.table, v.search)
		if column := slices.IndexFunc(k.table.Columns(), func(c engine.Column) bool { return c.Name == v.sort }); column >= 0 {
			sortRows(k.table, k.order, column, v.descending)
		}
	}
	return k.order
}

// attributes is the number of columns before the geometry.
func attributes(t *engine.Table) int {
	if t.HasGeometry() {
		return len(t.Columns()) - 1
	}
	return len(t.Columns())
}

func matching(t *engine.Table, search string) []int {
	rows, columns := []int{}, attributes(t)
	for row := range t.Len() {
		found := search == ""
		for column := 0; column < columns && !found; column++ {
			text, _ := t.Text(row, column)
			found = strings.Contains(strings.ToLower(text), search)
		}
		if found {
			rows = append(rows, row)
		}
	}
	return rows
}

// sortRows puts NULL last, and keeps the order of equal values.
func sortRows(t *engine.Table, rows []int, column int, descending bool) {
	type key struct {
		row    int
		known  bool
		number float64
		text   string
	}
	keys, numeric := make([]key, len(rows)), t.IsNumber(column)
	for i, row := range rows {
		text, known := t.Text(row, column)
		if keys[i] = (key{row: row, known: known, text: strings.ToLower(text)}); numeric {
			keys[i].number, _ = strconv.ParseFloat(text, 64)
		}
	}
	slices.SortFunc(keys, func(a, b key) int {
		if a.known != b.known {
			if a.known {
				return -1
			}
			return 1
		}
		order := cmp.Compare(a.number, b.number)
		if order == 0 { // digits also tell apart integers that one float stands for
			if order = strings.Compare(a.text, b.text); a.number < 0 {
				order = -order
			}
		}
		if descending {
			order = -order
		}
		return cmp.Or(order, a.row-b.row)
	})
	for i, k := range keys {
		rows[i] = k.row
	}
}

type shownRow struct {
	Row    int       `json:"row"`
	Cells  []*string `json:"cells"` // without the geometry
	Bounds []float64 `json:"bounds"`
}

func (k *keptRows) show(row, width int) shownRow {
	cells := make([]*string, attributes(k.table))
	for column := range cells {
		if text, known := k.table.Text(row, column); known {
			if len(text) > width {
				text = strings.ToValidUTF8(text[:width], "") + "…"
			}
			cells[column] = &text
		}
	}
	return shownRow{row, cells, k.tiles.BoundsOf(row)}
}

// serveRows sends the page at an offset, or the one that holds a row.
func serveRows(w http.ResponseWriter, r *http.Request, k *keptRows) error {
	order := k.rowsFor(r)
	offset, _ := strconv.Atoi(r.FormValue("offset"))
	if row, err := strconv.Atoi(r.FormValue("holding")); err == nil {
		if at := slices.Index(order, row); at >= 0 {
			offset = at
		}
	}
	offset = max(0, min(offset, len(order)-1)) / pageRows * pageRows
	rows := []shownRow{}
	for _, row := range order[offset:min(offset+pageRows, len(order))] {
		rows = append(rows, k.show(row, tableWidth))
	}
	return send(w, map[string]any{"offset": offset, "size": pageRows, "total": len(order), "rows": rows})
}

func serveRow(w http.ResponseWriter, r *http.Request, k *keptRows) error {
	row, err := below(r, "row", k.table.Len())
	if err != nil {
		return err
	}
	return send(w, k.show(row, popupWidth))
}

func serveCSV(w http.ResponseWriter, r *http.Request, k *keptRows) error {
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", "attachment")
	out, columns := csv.NewWriter(w), k.table.Columns()
	record, numeric := make([]string, len(columns)), make([]bool, len(columns))
	for i, column := range columns {
		record[i], numeric[i] = inert(column.Name), k.table.IsNumber(i)
	}
	if err := out.Write(record); err != nil {
		return err
	}
	for _, row := range k.rowsFor(r) {
		for i := range record {
			if record[i], _ = k.table.Text(row, i); !numeric[i] {
				record[i] = inert(record[i])
			}
		}
		if err := out.Write(record); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// inert keeps a spreadsheet from taking text for a formula.
func inert(text string) string {
	if text != "" && strings.ContainsAny(text[:1], "=+-@\t\r") {
		return "'" + text
	}
	return text
}
