package syntax

// callOrForm reads what follows a word and an opening parenthesis.
func (p *parser) callOrForm(name token) *Node {
	switch name.key {
	case "cast":
		return p.cast(name.Span, Cast)
	case "try_cast":
		return p.cast(name.Span, TryCast)
	case "try":
		return p.closed(name.Span, Operator, "try", p.expression())
	case "extract":
		part := p.take()
		p.expect("from")
		return p.closed(name.Span, Call, "date_part", &Node{Span: part.Span, Kind: String, Text: part.text}, p.expression())
	case "trim":
		return p.trim(name)
	case "substring":
		return p.substring(name)
	case "position":
		sought := p.above(matchLevel)
		p.expect("in")
		return p.closed(name.Span, Call, name.text, p.expression(), sought)
	}
	return p.call(name.Span, name)
}

// closed makes a node that ends in a parenthesis.
func (p *parser) closed(start Span, kind Kind, text string, args ...*Node) *Node {
	p.expect(")")
	return p.node(start, kind, text, args...)
}

func (p *parser) cast(start Span, kind Kind) *Node {
	value := p.expression()
	p.expect("as")
	return p.closed(start, kind, p.typeName(), value)
}

func (p *parser) trim(name token) *Node {
	function := name.text
	switch {
	case p.accept("leading"):
		function = "ltrim"
	case p.accept("trailing"):
		function = "rtrim"
	default:
		p.accept("both")
	}
	p.accept("from")
	args := []*Node{p.expression()}
	if p.accept("from") {
		return p.closed(name.Span, Call, function, p.expression(), args[0])
	}
	p.commaOrEnd()
	return p.node(name.Span, Call, function, append(args, p.list(")")...)...)
}

func (p *parser) substring(name token) *Node {
	args := []*Node{p.expression()}
	switch p.peek().key {
	case "from":
		p.take()
		args = append(args, p.expression())
	case "for":
		args = append(args, p.node(name.Span, Number, "1"))
	default:
		p.commaOrEnd()
		return p.call(name.Span, name, args...)
	}
	if p.accept("for") {
		args = append(args, p.expression())
	}
	return p.closed(name.Span, Call, name.text, args...)
}

func (p *parser) commaOrEnd() {
	if !p.accept(",") && p.peek().key != ")" {
		p.unexpected(`")"`)
	}
}

// call reads the arguments that follow those given, and any modifiers.
func (p *parser) call(start Span, name token, args ...*Node) *Node {
	names := make([]string, len(args))
	distinct, star := p.accept("distinct"), p.accept("*")
	var order []Ordering
	p.each(")", func() {
		label := ""
		if key := p.ahead(1).key; key == ":=" || key == "=>" {
			label = p.name().text
			p.take()
		}
		names = append(names, label)
		args = append(args, p.argument(name.text, len(args)))
		order = p.orderBy()
	})
	var filter *Node
	if p.accept("filter", "(") {
		p.accept("where")
		filter = p.expression()
		p.expect(")")
	}
	over := p.window()
	n := p.node(start, Call, name.text, args...)
	n.Names, n.Distinct, n.Star, n.Order, n.Filter, n.Over = names, distinct, star, order, filter, over
	return n
}

func (p *parser) argument(function string, index int) *Node {
	if !p.isLambda(function, index) {
		return p.expression()
	}
	start, arrow := p.peek().Span, "->"
	var names []string
	name := func() { names = append(names, p.name().text) }
	if p.ahead(1).key != "->" && p.accept("lambda") {
		arrow = ":"
	}
	if p.accept("(") {
		p.each(")", name)
	} else {
		for name(); arrow == ":" && p.accept(","); {
			name()
		}
	}
	p.expect(arrow)
	n := p.node(start, Lambda, "", p.expression())
	n.Names = names
	return n
}

func (p *parser) orderBy() (keys []Ordering) {
	for more := p.accept("order", "by"); more; more = p.accept(",") {
		key := Ordering{Key: p.expression()}
		key.Descending = !p.accept("asc") && p.accept("desc")
		key.NullsFirst = !p.accept("nulls", "last") && p.accept("nulls", "first")
		keys = append(keys, key)
	}
	return keys
}

func (p *parser) window() *Window {
	if !p.accept("over") {
		return nil
	}
	p.expect("(")
	w := &Window{}
	for more := p.accept("partition", "by"); more; more = p.accept(",") {
		w.Partition = append(w.Partition, p.expression())
	}
	w.Order = p.orderBy()
	if t := p.peek(); t.key == "rows" || t.key == "range" || t.key == "groups" {
		p.fail(t.Errorf("window frames (%s) are not supported", t.text))
	}
	p.expect(")")
	return w
}
