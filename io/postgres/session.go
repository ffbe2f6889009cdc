package postgres

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/gander-geo/gander/internal/diag"
)

const connectTimeout = 30 * time.Second

// session is one connection, which lives no longer than its context.
type session struct {
	ctx  context.Context
	conn *pgconn.PgConn
}

func parseAddress(uri string) (*pgconn.Config, error) {
	if scheme, rest, isURL := strings.Cut(uri, "://"); isURL && !strings.Contains(scheme, "=") {
		uri = strings.ToLower(scheme) + "://" + rest
	}
	config, err := pgconn.ParseConfig(uri)
	if missing, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, missing
	}
	// The parser's own errors quote the address, and a misread password ends up in the host or the database.
	if err != nil || strings.Contains(config.Host[min(1, len(config.Host)):], "@") ||
		strings.Contains(config.Database, "@") && strings.Contains(uri, "://") && strings.Contains(uri, config.Database) {
		return nil, diag.Errorf("it is not a PostgreSQL address that can be used").
			Hintf("write postgresql://user:password@host:port/database, with signs such as @ and / in the password percent-encoded; or host=… dbname=…")
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	config.RuntimeParams["client_encoding"] = "UTF8"
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "gander")
	return config, nil
}

func databaseOf(config *pgconn.Config) string { return cmp.Or(config.Database, config.User) }

func connect(ctx context.Context, uri string) (*session, error) {
	config, err := parseAddress(uri)
	if err != nil {
		return nil, err
	}
	config.BuildFrontend = func(r io.Reader, w io.Writer) *pgproto3.Frontend {
		return pgproto3.NewFrontend(bufio.NewReaderSize(r, 128<<10), w) // by itself it reads 8 kB at a time
	}
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil, explain(err)
	}
	return &session{ctx, conn}, nil
}

// Close ends the session, and with it any transaction that is not committed.
func (s *session) Close() {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(s.ctx), 2*time.Second)
	defer cancel()
	_ = s.conn.Close(ctx) // nothing is lost if the goodbye fails
	// After an interruption, a request to cancel the statement is still on its way.
	select {
	case <-s.conn.CleanupDone():
	case <-ctx.Done():
	}
}

// exec runs statements that have no parameters.
func (s *session) exec(statements ...string) error {
	return explain(s.conn.Exec(s.ctx, strings.Join(statements, ";")).Close())
}

// query gives a statement's rows as text, in which NULL is "".
func (s *session) query(sql string, parameters ...string) ([][]string, error) {
	values := make([][]byte, len(parameters))
	for i, parameter := range parameters {
		values[i] = append([]byte{}, parameter...)
	}
	result := s.conn.ExecParams(s.ctx, sql, values, nil, nil, nil).Read()
	rows := make([][]string, len(result.Rows))
	for i, row := range result.Rows {
		for _, value := range row {
			rows[i] = append(rows[i], string(value))
		}
	}
	return rows, explain(result.Err)
}

// list gives the first value of each row.
func (s *session) list(sql string, parameters ...string) (values []string, err error) {
	rows, err := s.query(sql, parameters...)
	for _, row := range rows {
		values = append(values, row[0])
	}
	return values, err
}

// value gives the first value of the first row; "" if there is none.
func (s *session) value(sql string, parameters ...string) (string, error) {
	values, err := s.list(sql, parameters...)
	if len(values) == 0 {
		return "", err
	}
	return values[0], err
}

// explain gives the server's own words, on one line.
func explain(err error) error {
	refusal, isRefusal := errors.AsType[*pgconn.PgError](err)
	failure, isFailure := errors.AsType[*pgconn.ConnectError](err)
	switch {
	case isRefusal:
		message := strings.Join(strings.Fields(refusal.Message+" "+parenthesized(refusal.Detail)), " ")
		return diag.Errorf("the server says: %s", message)
	case isFailure:
		// There is a line for each attempt, with and without TLS.
		attempts := strings.Split(failure.Unwrap().Error(), "\n")
		return diag.Errorf("cannot connect: %s", strings.TrimSpace(attempts[len(attempts)-1]))
	}
	return err
}

func parenthesized(text string) string {
	if text == "" {
		return ""
	}
	return "(" + text + ")"
}
