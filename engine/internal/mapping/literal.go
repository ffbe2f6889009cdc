package mapping

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/gander-geo/gander/internal/cast"
	"github.com/gander-geo/gander/internal/table"
)

// The unquoted scalars that are not text. Digits after a leading zero are text.
var (
	nullForm      = regexp.MustCompile(`^(|~|null|Null|NULL)$`)
	boolForm      = regexp.MustCompile(`^(true|True|TRUE|false|False|FALSE)$`)
	numberForm    = regexp.MustCompile(`^[-+]?((0|[1-9]\d*)(\.\d*)?|\.\d+)([eE][-+]?\d+)?$`)
	radixForm     = regexp.MustCompile(`^(0x[[:xdigit:]]{1,16}|0o[0-7]{1,21})$`)
	nonFiniteForm = regexp.MustCompile(`^([-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$`)
	dateForm      = regexp.MustCompile(`^\d{4}-\d\d-\d\d$`)
	timestampForm = regexp.MustCompile(`^\d{4}-\d\d-\d\d[ T]\d\d?:\d\d:\d\d(\.\d+)?( ?(Z|[-+]\d\d(:?\d\d)?))?$`)
)

// Literal is a column of the one value that a YAML scalar or list stands for.
// A null is a NULL of type VARCHAR.
func Literal(node *yaml.Node) (*table.Column, error) {
	t, err := typeOf(node)
	if err != nil {
		return nil, err
	}
	c := table.NewColumn(withTextForNull(t), 1)
	return c, appendLiteral(c, node)
}

func isQuoted(node *yaml.Node) bool {
	if node.Style&yaml.TaggedStyle != 0 {
		return node.ShortTag() == "!!str"
	}
	return node.Style != 0
}

func isNull(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && !isQuoted(node) && nullForm.MatchString(node.Value)
}

func typeOf(node *yaml.Node) (table.Type, error) {
	switch node.Kind {
	case yaml.ScalarNode:
		t, _ := readScalar(node)
		return t, nil
	case yaml.SequenceNode:
		var common table.Type
		for _, item := range node.Content {
			t, err := typeOf(item)
			if err != nil {
				return t, err
			}
			common = cast.Merged(common, t)
		}
		return table.ListOf(common), nil
	default:
		return table.Type{}, errors.New("a constant must be one value or a list, not a map; put it in quotes if it is text")
	}
}

func withTextForNull(t table.Type) table.Type {
	switch t.Kind {
	case table.Null:
		return table.Text.Type()
	case table.List:
		return table.ListOf(withTextForNull(t.Item()))
	default:
		return t
	}
}

// readScalar gives a scalar's type, and its text as a cast reads it.
func readScalar(node *yaml.Node) (table.Type, string) {
	switch text := node.Value; {
	case isQuoted(node):
	case isNull(node):
		return table.Null.Type(), text
	case boolForm.MatchString(text):
		return table.Bool.Type(), text
	case numberForm.MatchString(text):
		return numberType(text), text
	case radixForm.MatchString(text):
		n, _ := strconv.ParseUint(text, 0, 64)
		text = strconv.FormatUint(n, 10)
		return numberType(text), text
	case nonFiniteForm.MatchString(text):
		return table.Float64.Type(), strings.Replace(text, ".", "", 1)
	case dateForm.MatchString(text):
		return table.Date.Type(), text
	case timestampForm.MatchString(text):
		return table.Timestamp.Type(), text
	}
	return table.Text.Type(), node.Value
}

func numberType(text string) table.Type {
	whole, fraction, hasPoint := strings.Cut(strings.TrimLeft(text, "+-"), ".")
	n, isBigint := cast.ParseInt(text)
	switch digits := len(whole) + len(fraction); {
	case strings.ContainsAny(text, "eE") || digits > cast.MaxPrecision:
		return table.Float64.Type()
	case hasPoint:
		return table.DecimalOf(digits, len(fraction))
	case !isBigint:
		return table.Int128.Type()
	case int64(int32(n)) != n:
		return table.Int64.Type()
	}
	return table.Int32.Type()
}

// appendLiteral needs c's type to be the node's, or one that it merges into.
func appendLiteral(c *table.Column, node *yaml.Node) error {
	switch isList := node.Kind == yaml.SequenceNode; {
	case isNull(node):
		c.AppendNull()
	case isList && c.Type.Kind != table.List:
		return errors.New("a list cannot hold both lists and single values")
	case isList:
		for _, item := range node.Content {
			if err := appendLiteral(c.Children[0], item); err != nil {
				return err
			}
		}
		c.EndNested()
	case c.Type.Kind == table.Text:
		c.AppendText(node.Value)
	default:
		own, text := readScalar(node)
		value := table.TextColumn(text)
		for _, to := range []table.Type{own, c.Type} {
			convert, _ := cast.New(value.Type, to, cast.Options{})
			if value, _ = convert(value); value.IsNull(0) {
				return fmt.Errorf("%s is not a valid %s; put it in quotes if it is text", node.Value, to)
			}
		}
		c.AppendRows(value, 0, 1)
	}
	return nil
}
