package syntax

import "slices"

// Parse reads one expression. IsLambda reports whether a function's argument,
// counted from 0, is a lambda; anywhere else -> reads from JSON.
func Parse(src string, isLambda func(function string, arg int) bool) (*Node, error) {
	tokens, err := lex(src)
	if err != nil {
		return nil, err
	}
	p := &parser{src: src, tokens: tokens, isLambda: isLambda}
	root := p.expression()
	if p.peek().kind != endToken {
		p.unexpected("an operator")
	}
	if p.err != nil {
		return nil, p.err
	}
	return root, nil
}

// parser keeps its first error and then sees only the end of the source, so
// that the grammar's rules need not check for failure.
type parser struct {
	src      string
	tokens   []token
	next     int
	depth    int
	isLambda func(string, int) bool
	err      *Error
}

func (p *parser) fail(err *Error) {
	if p.err == nil {
		p.err = err
	}
	p.next = len(p.tokens) - 1
}

func (p *parser) unexpected(wanted string) {
	switch t := p.peek(); {
	case t.key == "select" || t.key == "exists" || t.key == "with":
		p.fail(t.Errorf("subqueries (%s) are not supported", t.text).
			Hintf("an expression sees only its own row; bring in other rows with a join step"))
	case t.kind == endToken:
		p.fail(t.Errorf("expected %s, but the expression ends here", wanted))
	default:
		p.fail(t.Errorf("expected %s, not %s", wanted, p.src[t.Offset:t.Offset+t.Width]))
	}
}

func (p *parser) peek() token { return p.ahead(0) }

func (p *parser) ahead(n int) token { return p.tokens[min(p.next+n, len(p.tokens)-1)] }

func (p *parser) take() token {
	t := p.peek()
	p.next = min(p.next+1, len(p.tokens)-1)
	return t
}

// accept takes the given run of keys if it comes next.
func (p *parser) accept(keys ...string) bool {
	for i, key := range keys {
		if p.ahead(i).key != key {
			return false
		}
	}
	p.next += len(keys)
	return true
}

func (p *parser) expect(key string) {
	if !p.accept(key) {
		p.unexpected(`"` + key + `"`)
	}
}

// node makes a node that runs from start to the last token taken.
func (p *parser) node(start Span, kind Kind, text string, args ...*Node) *Node {
	n := &Node{Span: start.through(p.tokens[max(p.next-1, 0)].Span), Kind: kind, Text: text, Args: args}
	for _, arg := range args {
		n.height = max(n.height, arg.height+1)
	}
	p.limitDepth(n.height)
	return n
}

func (p *parser) limitDepth(depth int) {
	if depth > MaxDepth {
		p.fail(p.peek().Errorf("the expression nests more than %d deep", MaxDepth))
	}
}

func (p *parser) operator(start Span, name string, args ...*Node) *Node {
	return p.node(start, Operator, name, args...)
}

func (p *parser) negatedIf(negated bool, n *Node) *Node {
	if negated {
		return p.operator(n.Span, "not", n)
	}
	return n
}

// The levels of precedence, loosest first.
const (
	orLevel = iota + 1
	andLevel
	notLevel
	isLevel
	compareLevel
	matchLevel
	joinLevel
	sumLevel
	productLevel
	powerLevel
	signLevel
)

func levelOf(key string) int {
	switch key {
	case "or":
		return orLevel
	case "and":
		return andLevel
	case "is":
		return isLevel
	case "=", "==", "<>", "!=", "<", "<=", ">", ">=":
		return compareLevel
	case "not", "between", "in", "like", "ilike", "similar":
		return matchLevel
	case "||", "->", "->>", "~", "!~":
		return joinLevel
	case "+", "-":
		return sumLevel
	case "*", "/", "//", "%":
		return productLevel
	case "^", "**":
		return powerLevel
	}
	return 0
}

func (p *parser) expression() *Node { return p.above(0) }

// above reads an expression whose operators all bind tighter than level.
func (p *parser) above(level int) *Node {
	p.depth++
	p.limitDepth(p.depth)
	left := p.prefixed()
	for levelOf(p.peek().key) > level {
		left = p.infix(left)
	}
	p.depth--
	return left
}

func (p *parser) prefixed() *Node {
	switch t := p.peek(); {
	case p.accept("not"):
		return p.operator(t.Span, "not", p.above(notLevel))
	case p.accept("-"), p.accept("+"):
		return p.operator(t.Span, "unary "+t.key, p.above(signLevel))
	}
	return p.suffixed(p.primary())
}

func (p *parser) infix(left *Node) *Node {
	level := levelOf(p.peek().key)
	switch level {
	case isLevel:
		return p.is(left)
	case matchLevel:
		return p.negatedIf(p.accept("not"), p.match(left))
	}
	key := p.take().key
	operands := []*Node{left, p.above(level)}
	for (level <= andLevel || key == "||") && p.accept(key) {
		operands = append(operands, p.above(level))
	}
	if key == "!~" {
		return p.negatedIf(true, p.operator(left.Span, "~", operands...))
	}
	return p.operator(left.Span, key, operands...)
}

func (p *parser) is(left *Node) *Node {
	p.expect("is")
	negated := p.accept("not")
	switch t := p.peek(); {
	case p.accept("null"), p.accept("true"), p.accept("false"):
		return p.negatedIf(negated, p.operator(left.Span, "is "+t.key, left))
	case p.accept("distinct", "from"):
		return p.negatedIf(negated, p.operator(left.Span, "is distinct from", left, p.above(isLevel)))
	}
	p.unexpected("NULL, TRUE, FALSE or DISTINCT FROM")
	return left
}

func (p *parser) match(left *Node) *Node {
	switch t := p.peek(); {
	case p.accept("between"):
		low := p.above(matchLevel)
		p.expect("and")
		return p.operator(left.Span, "between", left, low, p.above(matchLevel))
	case p.accept("in", "("):
		if p.peek().key == ")" {
			p.unexpected("a value")
		}
		return p.operator(left.Span, "in", slices.Insert(p.list(")"), 0, left)...)
	case p.accept("in"):
		return p.operator(left.Span, "in list", p.above(matchLevel), left)
	case p.accept("like"), p.accept("ilike"):
		operands := []*Node{left, p.above(matchLevel)}
		if p.accept("escape") {
			operands = append(operands, p.above(matchLevel))
		}
		return p.operator(left.Span, t.key, operands...)
	case p.accept("similar", "to"):
		return p.operator(left.Span, "~", left, p.above(matchLevel))
	}
	p.unexpected("BETWEEN, IN, LIKE, ILIKE or SIMILAR TO")
	return left
}

// each reads items between commas, up to and with the closing symbol.
func (p *parser) each(closing string, item func()) {
	for p.err == nil && p.peek().key != closing {
		if item(); !p.accept(",") {
			break
		}
	}
	p.expect(closing)
}

func (p *parser) list(closing string) (items []*Node) {
	p.each(closing, func() { items = append(items, p.expression()) })
	return items
}

func (p *parser) suffixed(n *Node) *Node {
	for {
		switch {
		case p.accept("::"):
			n = p.node(n.Span, Cast, p.typeName(), n)
		case p.accept("["):
			n = p.subscript(n)
		case p.accept("."):
			if name := p.name(); p.accept("(") {
				n = p.call(n.Span, name, n)
			} else {
				n = p.operator(n.Span, ".", n, p.node(name.Span, String, name.text))
			}
		default:
			return n
		}
	}
}

func (p *parser) subscript(of *Node) *Node {
	from := p.node(of.Span, Number, "1")
	if p.peek().key != ":" {
		if from = p.expression(); p.accept("]") {
			return p.operator(of.Span, "[]", of, from)
		}
	}
	if !p.accept(":") {
		p.unexpected(`"]"`)
	}
	to := p.node(of.Span, Number, "-1")
	if p.peek().key != "]" {
		to = p.expression()
	}
	p.expect("]")
	return p.operator(of.Span, "[:]", of, from, to)
}

func (p *parser) name() token {
	if kind := p.peek().kind; kind != wordToken && kind != quotedNameToken {
		p.unexpected("a name")
	}
	return p.take()
}

// typeName reads as far as a type goes, and returns it as written.
func (p *parser) typeName() string {
	first := p.name()
	_ = p.accept("precision") || p.accept("varying") || p.accept("with", "time", "zone") || p.accept("without", "time", "zone")
	if p.accept("(") {
		for open := 1; open > 0 && p.err == nil; {
			switch t := p.take(); {
			case t.key == "(":
				open++
				p.limitDepth(open)
			case t.key == ")":
				open--
			case t.kind == endToken:
				p.expect(")")
			}
		}
	}
	for lists := 1; p.accept("[", "]"); lists++ {
		p.limitDepth(lists)
	}
	if p.err != nil {
		return ""
	}
	last := p.tokens[p.next-1]
	return p.src[first.Offset : last.Offset+last.Width]
}
