package mapping

import (
	"regexp"
	"unicode"
	"unicode/utf8"

	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/like"
	"github.com/gander-geo/gander/internal/table"
)

// Codelist translates the values of a column.
type Codelist struct {
	Source          step.ColumnName `yaml:"source,required" doc:"The column to translate. Numbers are compared by their text, 1.0 as 1."`
	CaseInsensitive bool            `yaml:"case_insensitive" default:"true" doc:"Ignore case in every kind of match."`
	Cases           []Case          `yaml:"cases" doc:"Rules, tried in order. The first to match gives its value."`
	File            string          `yaml:"file" doc:"A CSV file to look values up in. The first row of a repeated key counts."`
	FileMatchCol    string          `yaml:"file_match_col" doc:"The file's column of keys."`
	FileValueCol    string          `yaml:"file_value_col" doc:"The file's column of results. An empty cell is no match."`
	Default         *string         `yaml:"default" doc:"The result when nothing matches; NULL if not given."`
	KeepUnmatched   bool            `yaml:"keep_unmatched" doc:"Give an unmatched value its own text. Only NULL then takes the default."`
}

// Case is a rule of a codelist, with exactly one test.
type Case struct {
	Match   *string `yaml:"match" doc:"Matches this whole value."`
	Like    *string `yaml:"like" doc:"Matches a whole value, with % for any run of characters and _ for one."`
	Regex   *string `yaml:"regex" doc:"Matches this regular expression (RE2) anywhere in the value."`
	IsBlank bool    `yaml:"is_blank" doc:"Matches NULL and empty text, but not spaces."`
	Value   string  `yaml:"value,required" doc:"The result."`
}

// lookup is a compiled codelist. Rules are numbered in order, and the number
// after the last stands for no match.
type lookup struct {
	foldCase bool
	results  []string
	exact    map[string]int // the first rule for each whole value
	patterns []pattern
	null     int // the first rule for NULL
}

type pattern struct {
	rule      int
	matches   func(string) bool
	asWritten bool // it takes the value, not its key
}

func (c *Codelist) plan(p step.Planner, in step.Schema) step.Operator {
	source := p.Column(in, &c.Source, string(c.Source))
	l := &lookup{foldCase: c.CaseInsensitive, exact: map[string]int{}}
	switch chosen(p, c, choice{"cases", len(c.Cases) > 0}, choice{"file", c.File != ""}) {
	case "cases":
		l.addCases(p, c.Cases)
	case "file":
		l.addFile(p, c)
	}
	return appending(func(_ *step.Task, b *step.Batch) (*table.Column, error) {
		return c.translate(l, cast.PlainText(source.Of(b))), nil
	})
}

func (l *lookup) addCases(p step.Planner, cases []Case) {
	l.null = len(cases)
	for rule := range cases {
		c := &cases[rule]
		l.results = append(l.results, c.Value)
		switch chosen(p, c, choice{"match", c.Match != nil}, choice{"like", c.Like != nil},
			choice{"regex", c.Regex != nil}, choice{"is_blank", c.IsBlank}) {
		case "match":
			l.addExact(*c.Match, rule)
		case "is_blank":
			l.addExact("", rule)
			l.null = min(l.null, rule)
		case "like":
			compiled, _ := like.Compile(l.key(new([]byte), *c.Like), "") // only an escape can be wrong
			l.patterns = append(l.patterns, pattern{rule: rule, matches: compiled.Matches})
		case "regex":
			l.addRegex(p, c, rule)
		}
	}
}

func (l *lookup) addRegex(p step.Planner, c *Case, rule int) {
	compiled, err := regexp.Compile(*c.Regex)
	if err == nil && l.foldCase {
		compiled, err = regexp.Compile("(?i)" + *c.Regex)
	}
	if err != nil {
		p.Errorf(&c.Regex, "%w", err)
		return
	}
	l.patterns = append(l.patterns, pattern{rule: rule, matches: compiled.MatchString, asWritten: true})
}

func (l *lookup) addExact(value string, rule int) {
	key := l.key(new([]byte), value)
	if _, taken := l.exact[key]; !taken {
		l.exact[key] = rule
	}
}

func (l *lookup) addFile(p step.Planner, c *Codelist) {
	if c.FileMatchCol == "" || c.FileValueCol == "" {
		p.Errorf(&c.File, "`file` needs `file_match_col` and `file_value_col`")
		return
	}
	schema, rows := p.Table(&c.File, c.File, "csv")
	keys, values := p.Column(schema, &c.FileMatchCol, c.FileMatchCol), p.Column(schema, &c.FileValueCol, c.FileValueCol)
	if rows == nil || keys.Index < 0 || values.Index < 0 {
		return
	}
	l.null = rows.Len
	keyTexts, valueTexts := cast.PlainText(keys.Of(rows)), cast.PlainText(values.Of(rows))
	for row := range rows.Len {
		key, value, rule := keyTexts.Text(row), valueTexts.Text(row), row
		if l.results = append(l.results, value); value == "" {
			rule = rows.Len
		}
		if key != "" {
			l.addExact(key, rule)
		}
	}
}

// key is the same for values that count as equal. It may be held in scratch.
func (l *lookup) key(scratch *[]byte, value string) string {
	if !l.foldCase {
		return value
	}
	folded := (*scratch)[:0]
	for _, c := range value {
		switch {
		case 'A' <= c && c <= 'Z':
			c += 'a' - 'A'
		case c == 'ς':
			c = 'σ' // both are Σ
		case c >= utf8.RuneSelf:
			c = unicode.ToLower(c)
		}
		folded = utf8.AppendRune(folded, c)
	}
	*scratch = folded
	return cast.View(folded)
}

// matcher finds the rules for one batch of values.
type matcher struct {
	*lookup
	scratch []byte
	recent  map[string]int // spares repeated values the patterns
	// codes spares the shortest values, as codes mostly are, every look-up.
	codes [256]struct {
		packed uint64
		rule   int
	}
}

func (m *matcher) rule(value string) int {
	const longestCode, odd = 7, 0x9E3779B97F4A7C15
	if len(value) > longestCode {
		return m.search(value)
	}
	packed := uint64(1) // marks where the bytes start
	for i := range len(value) {
		packed = packed<<8 | uint64(value[i])
	}
	code := &m.codes[packed*odd>>56]
	if code.packed != packed {
		code.packed, code.rule = packed, m.search(value)
	}
	return code.rule
}

func (m *matcher) search(value string) int {
	const mostRemembered = 1024
	if rule, ok := m.recent[value]; ok {
		return rule
	}
	key := m.key(&m.scratch, value)
	rule, ok := m.exact[key]
	if !ok {
		rule = len(m.results)
	}
	for _, p := range m.patterns {
		if p.rule < rule && (p.asWritten && p.matches(value) || !p.asWritten && p.matches(key)) {
			rule = p.rule
		}
	}
	if len(m.patterns) > 0 && len(m.recent) < mostRemembered {
		m.recent[value] = rule
	}
	return rule
}

func (c *Codelist) translate(l *lookup, values *table.Column) *table.Column {
	m := matcher{lookup: l, recent: map[string]int{}}
	out := table.NewColumn(table.Text.Type(), values.Len).Reserve(values.Size())
	for row := range values.Len {
		rule, isNull := l.null, values.IsNull(row)
		if !isNull {
			rule = m.rule(values.Text(row))
		}
		switch {
		case rule < len(l.results):
			out.AppendText(l.results[rule])
		case c.KeepUnmatched && !isNull:
			out.AppendText(values.Text(row))
		case c.Default != nil:
			out.AppendText(*c.Default)
		default:
			out.AppendNull()
		}
	}
	return out
}
