package steps

import (
	"slices"
	"strings"
	"time"

	"github.com/gander-geo/gander/engine/internal/lookup"
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/table"
)

var httpLookupStep = step.Define[HTTPLookup](step.Doc{
	Name:    "http_lookup",
	Group:   groupJoins,
	Summary: "Add fields from a web API that answers in JSON, such as a geocoder.",
	Details: "Each distinct URL gets one GET. A NULL placeholder, parameter or URL means no request. " +
		"A *hit* is a 2xx status with a JSON body and, with `records`, a first item. " +
		"Its fields are text; a row without a hit keeps NULL fields, or is written to `rejects`.\n\n" +
		"Values are percent-encoded, and a placeholder cannot end the host's name. `headers` do not follow a redirect to another host.\n\n" +
		"No response, 429 and 5xx get three attempts, after 1 s and 2 s, or a `Retry-After` of up to 30 s. " +
		"A body over 64 MiB counts as no response. The run fails if every URL ends in one of those, 401 or 403.\n\n" +
		"All other answers are kept across runs, by URL and `headers` as written, in `gander/http_lookup` in the user's cache folder " +
		"(`$XDG_CACHE_HOME` or `~/.cache` on Linux). That folder may be deleted between runs.",
	AlsoKnownAs: []string{"Batch Nominatim geocoder", "Geocode Addresses", "HTTPCaller"},
	Example: step.Example{
		About: "Ask a timetable service for the next bus from each stop.",
		Base:  "stops",
		Steps: `
- type: http_lookup
  url: https://timetable.example.com/stops/{name}
  records: departures
  fields: {next_bus: time}`,
		Online: true,
	},
})

// HTTPLookup is the `http_lookup` step.
type HTTPLookup struct {
	URL          string                 `yaml:"url" doc:"The address, in which {column} stands for that value, and {{ and }} for braces."`
	URLColumn    step.ColumnName        `yaml:"url_column" doc:"Column of whole URLs, in place of url."`
	Params       []step.Entry[step.SQL] `yaml:"params,map" doc:"Query parameters to append to url, each an expression."`
	Headers      map[string]string      `yaml:"headers" doc:"HTTP headers. ${NAME} in a value is that parameter or environment variable."`
	Records      string                 `yaml:"records" doc:"Dot path to the list whose first item is the hit; the whole body unless set."`
	Fields       []step.Entry[string]   `yaml:"fields,map" doc:"New columns, each a dot path from the hit. A number is a list index, from 0."`
	StatusField  string                 `yaml:"status_field" doc:"New column for the HTTP status; 0 for no response or no request."`
	MaxRate      float64                `yaml:"max_rate" default:"10" above:"0" doc:"Most requests per second, retries included."`
	Concurrency  int                    `yaml:"concurrency" default:"4" min:"1" max:"32" doc:"Most requests at a time."`
	Timeout      float64                `yaml:"timeout" default:"30" above:"0" doc:"Seconds to wait for a silent server."`
	MaxAgeHours  *float64               `yaml:"max_age_hours" min:"0" doc:"How long a cached answer is used; 24 unless set, and for ever if null."`
	PreviewLimit int                    `yaml:"preview_limit" default:"100" min:"1" doc:"Most distinct URLs that a preview looks up."`
	Rejects      step.LayerName         `yaml:"rejects" doc:"Layer for the rows without a hit."`
}

// Plan implements [step.Step].
func (s *HTTPLookup) Plan(p step.Planner, in step.Schema) (step.Schema, step.Operator) {
	urls := s.planURLs(p, in)
	out, rejected := in, in
	config := lookup.Config{
		Picker: lookup.Picker{Records: s.Records}, Headers: s.Headers, Expand: p.Expand, Allow: p.Allow,
		Policy: lookup.Policy(seconds(s.Timeout)), Interval: seconds(1 / s.MaxRate), Concurrency: s.Concurrency,
	}
	for i, field := range s.Fields {
		out = step.AddColumn(p, out, &s.Fields[i].Key, step.Field{Name: field.Key, Type: table.Text.Type()})
		config.Picker.Fields = append(config.Picker.Fields, field.Value)
	}
	if s.StatusField != "" {
		out = step.AddColumn(p, out, &s.StatusField, step.Field{Name: s.StatusField, Type: table.Int32.Type()})
		rejected = in.Append(step.Field{Name: in.FreeName(s.StatusField), Type: table.Int32.Type()})
	}
	if p.Previewing() {
		config.Limit = s.PreviewLimit
	}
	hours, expires := 24.0, s.MaxAgeHours != nil || !p.Given(&s.MaxAgeHours)
	if s.MaxAgeHours != nil {
		hours = *s.MaxAgeHours
	}
	rejecting := p.Rejects(&s.Rejects, rejected)
	return out, func(r step.Run, rows step.Stream) (step.Stream, error) {
		if err := r.Undivided(); err != nil { // the rate and the limit are for the whole run
			return rows, err
		}
		config := config
		if config.CacheDir, config.TempDir = lookup.CacheDir(), r.TempDir; expires {
			config.NotBefore = r.Started().Add(-seconds(hours * time.Hour.Seconds()))
		}
		client, err := lookup.New(config)
		if err != nil {
			return step.Stream{}, err
		}
		run := lookupRun{s, urls, client, rejecting}
		return r.Map(rows, run.process, func() error {
			defer client.Close()
			warnings, err := client.Finish()
			for _, warning := range warnings {
				r.Warnf("%s", warning)
			}
			return err
		}), nil
	}
}

// seconds stops at a century, short of what a duration holds.
func seconds(count float64) time.Duration {
	const century = 100 * 365 * 24 * time.Hour
	return time.Duration(min(count, century.Seconds()) * float64(time.Second))
}

// urlMaker builds URLs of the values of expressions: by a template, or else of the one value alone.
type urlMaker struct {
	values   []step.Expr
	template *lookup.Template
}

func (s *HTTPLookup) planURLs(p step.Planner, in step.Schema) (m urlMaker) {
	addColumn := func(key any, name string) {
		if p.Column(in, key, name).Index >= 0 {
			m.values = append(m.values, p.Value(in, key, step.QuoteName(name)))
		}
	}
	switch hasURL := strings.TrimSpace(s.URL) != ""; {
	case hasURL == (s.URLColumn != ""):
		p.Errorf(nil, "http_lookup needs `url` or `url_column`, and not both")
	case !hasURL && len(s.Params) > 0:
		p.Errorf(&s.Params, "`params` goes only with `url`, not with `url_column`")
	case !hasURL:
		addColumn(&s.URLColumn, string(s.URLColumn))
	default:
		var names []string
		for _, param := range s.Params {
			names = append(names, param.Key)
		}
		template, err := lookup.ParseTemplate(s.URL, names)
		if m.template = &template; err != nil {
			p.Errorf(&s.URL, "%w", err)
		}
		for _, name := range template.Columns {
			addColumn(&s.URL, name)
		}
		for i, param := range s.Params {
			m.values = append(m.values, p.Value(in, &s.Params[i].Value, param.Value))
		}
	}
	return m
}

// urls gives an empty URL where any value is NULL.
func (m urlMaker) urls(w *step.Worker, b *step.Batch) ([]string, error) {
	values := make([]*table.Column, len(m.values))
	for i, e := range m.values {
		var err error
		if values[i], err = e.Eval(w, b); err != nil {
			return nil, err
		}
	}
	urls := make([]string, b.Len)
	var url, text []byte
	for row := range urls {
		value := func(i int) string {
			text = cast.AppendText(text[:0], values[i], row)
			return string(text)
		}
		switch {
		case slices.ContainsFunc(values, func(c *table.Column) bool { return c.IsNull(row) }):
			continue
		case m.template == nil:
			url = lookup.AppendURL(url[:0], value(0))
		default:
			url = m.template.Append(url[:0], value)
		}
		urls[row] = string(url)
	}
	return urls, nil
}

type lookupRun struct {
	*HTTPLookup
	maker     urlMaker
	client    *lookup.Client
	rejecting bool
}

func (l lookupRun) process(t *step.Task, b *step.Batch) error {
	urls, err := l.maker.urls(t.Worker, b)
	if err != nil {
		return err
	}
	// Batches take turns, so no URL is asked for twice and a preview gets the first ones.
	var results []*lookup.Result
	err = t.InOrder(func() (err error) {
		t.Idle(func() { results, err = l.client.Get(t.Context(), urls) })
		return err
	})
	// One large answer may be repeated in every row.
	for from, to := 0, 0; err == nil && from < b.Len; from = to {
		for size := 0; to < b.Len && size <= t.Limits().Bytes; to++ {
			size += results[to].Size()
		}
		err = l.emit(t, b.Slice(from, to), results[from:to])
	}
	return err
}

func (l lookupRun) emit(t *step.Task, b *step.Batch, results []*lookup.Result) error {
	var fields, status []*table.Column
	for i := range l.Fields {
		column := table.NewColumn(table.Text.Type(), b.Len)
		for _, result := range results {
			if result.Hit && result.Fields[i] != nil {
				column.AppendBytes(result.Fields[i])
			} else {
				column.AppendNull()
			}
		}
		fields = append(fields, column)
	}
	if l.StatusField != "" {
		status = append(status, table.NewColumn(table.Int32.Type(), b.Len))
		for _, result := range results {
			table.Append(status[0], int32(result.Status))
		}
	}
	out := b.Append(append(fields, status...)...)
	if !l.rejecting {
		return t.Emit(out)
	}
	misses := slices.DeleteFunc(table.Sequence(b.Len), func(row int32) bool { return results[row].Hit })
	if err := t.Reject(b.Append(status...), misses); err != nil {
		return err
	}
	return t.Emit(out.Take(table.Complement(misses, b.Len)))
}
