package postgres

import (
	"errors"
	"io"
	"slices"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/io/format"
)

// sink is one transaction on one connection.
type sink struct {
	target format.Target
	db     *session
	layers []*layer
	// copying is the COPY under way, if any. It must end before any other statement.
	copying *copyIn
}

// copyIn is a COPY that stays open from batch to batch, so that none waits for the server's answer.
type copyIn struct {
	layer *layer
	pipe  *io.PipeWriter
	done  chan error
}

func create(w *work.Worker, t format.Target) (format.Sink, error) {
	db, err := connect(w.Context(), t.Path)
	if err != nil {
		return nil, err
	}
	// Every statement must see what others have committed, whatever the server's default.
	if err := db.exec("BEGIN ISOLATION LEVEL READ COMMITTED", "SET LOCAL idle_in_transaction_session_timeout = 0"); err != nil {
		db.Close()
		return nil, err
	}
	return &sink{target: t, db: db}, nil
}

func (s *sink) Layer(_ *work.Worker, described format.Layer) (format.LayerWriter, error) {
	l := &layer{sink: s, Layer: described, table: parseName(described.Name)}
	if err := errors.Join(checkName("schema", l.table.schema), checkName("table", l.table.name), s.endCopy()); err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(s.layers, func(other *layer) bool { return other.table == l.table }); at >= 0 {
		return nil, diag.Errorf("it is the same table as layer %q", s.layers[at].Name)
	}
	s.layers = append(s.layers, l)
	if err := l.planColumns(); err != nil {
		return nil, err
	}
	return l, l.prepare()
}

// send adds rows to a layer's table.
func (s *sink) send(l *layer, rows []byte) error {
	if s.copying == nil || s.copying.layer != l {
		if err := s.endCopy(); err != nil {
			return err
		}
		reader, writer := io.Pipe()
		copying, sql := &copyIn{l, writer, make(chan error, 1)}, l.copySQL()
		go func() {
			copying.done <- work.Guard(func() error {
				defer reader.Close()
				_, err := s.db.conn.CopyFrom(s.db.ctx, reader, sql)
				return explain(err)
			})
		}()
		s.copying, rows = copying, append([]byte(copyHeader), rows...)
	}
	if _, err := s.copying.pipe.Write(rows); err != nil {
		if cause := s.endCopy(); cause != nil {
			return cause
		}
		return err
	}
	return nil
}

func (s *sink) endCopy() error {
	copying := s.copying
	if copying == nil {
		return nil
	}
	s.copying = nil
	_, _ = io.WriteString(copying.pipe, copyTrailer) // it fails only if the COPY has
	_ = copying.pipe.Close()
	if err := <-copying.done; err != nil {
		return diag.Errorf("table %s: %w", copying.layer.table.layer(), err)
	}
	return nil
}

func (s *sink) exec(statements ...string) error {
	if err := s.endCopy(); err != nil {
		return err
	}
	return s.db.exec(statements...)
}

// Finish takes its exclusive locks only now, and holds them for an instant.
func (s *sink) Finish(*work.Worker) error {
	for _, l := range s.layers {
		if err := l.swap(); err != nil {
			return diag.Errorf("table %s: %w", l.table.layer(), err)
		}
	}
	// In a transaction that has failed, COMMIT would roll back without an error.
	return s.exec("SELECT", "COMMIT")
}

func (s *sink) Close() error {
	if s.copying != nil {
		s.copying.pipe.CloseWithError(errors.New("the run failed"))
		<-s.copying.done
	}
	s.db.Close()
	return nil
}
