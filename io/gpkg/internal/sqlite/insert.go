package sqlite

import "strings"

// valuesPerStatement spreads the cost of starting a statement over many rows.
const valuesPerStatement = 512

// Inserter adds rows to one table.
type Inserter struct {
	conn       *Conn
	head       string
	statements map[int]*Stmt // by the number of rows that they add
}

// Inserter adds rows with a cell for each of the named columns. It must be closed before c is.
func (c *Conn) Inserter(table string, columns ...string) *Inserter {
	quoted := make([]string, len(columns))
	for i, name := range columns {
		quoted[i] = Quote(name)
	}
	head := "INSERT OR FAIL INTO " + Quote(table) + " (" + strings.Join(quoted, ",") + ") VALUES "
	return &Inserter{conn: c, head: head, statements: map[int]*Stmt{}}
}

// Insert adds the rows in order. If one fails, those before it stay.
func (in *Inserter) Insert(rows *Rows) error {
	cells := rows.Cells
	for _, group := range []int{max(1, valuesPerStatement/rows.Width), 1} {
		times := len(cells) / (group * rows.Width)
		if times == 0 {
			continue
		}
		s, err := in.statement(group, rows.Width)
		if err != nil {
			return err
		}
		if err := s.run(times, cells, rows.Data); err != nil {
			return err
		}
		cells = cells[times*group*rows.Width:]
	}
	return nil
}

func (in *Inserter) statement(rows, width int) (*Stmt, error) {
	if s := in.statements[rows]; s != nil {
		return s, nil
	}
	row := "(?" + strings.Repeat(",?", width-1) + ")"
	s, err := in.conn.Prepare(in.head + row + strings.Repeat(","+row, rows-1))
	if err == nil {
		in.statements[rows] = s
	}
	return s, err
}

// Close frees the inserter's statements.
func (in *Inserter) Close() {
	for _, s := range in.statements {
		s.Close()
	}
	clear(in.statements)
}
