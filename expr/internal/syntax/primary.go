package syntax

func (p *parser) primary() *Node {
	t := p.peek()
	switch {
	case t.kind == stringToken:
		return p.node(t.Span, String, p.take().text)
	case t.kind == numberToken:
		return p.node(t.Span, Number, p.take().text)
	case t.kind == paramToken:
		return p.node(t.Span, Param, p.take().text)
	case t.kind == quotedNameToken:
		return p.node(t.Span, Name, p.take().text)
	case p.accept("("):
		inner := p.expression()
		p.expect(")")
		return inner
	case p.accept("["):
		return p.operator(t.Span, "list", p.list("]")...)
	case p.accept("{"):
		return p.structure(t.Span)
	case t.kind == wordToken && !isReserved(t.key, p.ahead(1).key):
		return p.word(p.take())
	}
	p.unexpected("a value")
	return &Node{}
}

func isReserved(word, next string) bool {
	switch word {
	case "select", "with", "and", "or", "in", "is", "as", "when", "then", "else", "end", "from", "distinct":
		return true
	}
	return word == "exists" && next == "("
}

// word reads what a bare word starts.
func (p *parser) word(t token) *Node {
	if p.peek().kind == stringToken && isTypedLiteral(t.key) {
		return p.node(t.Span, Cast, t.text, p.primary())
	}
	switch next := p.peek(); t.key {
	case "true", "false", "null":
		return p.node(t.Span, Constant, t.key)
	case "case":
		return p.caseOf(t.Span)
	case "current_date", "current_timestamp":
		p.accept("(", ")")
		return p.node(t.Span, Call, t.text)
	case "interval":
		if next.kind == stringToken || next.kind == numberToken || next.kind == paramToken || next.key == "(" {
			return p.interval(t.Span)
		}
	}
	if !p.accept("(") {
		return p.node(t.Span, Name, t.text)
	}
	return p.callOrForm(t)
}

func isTypedLiteral(word string) bool {
	return word == "date" || word == "time" || word == "timestamp" || word == "timestamptz" || word == "json"
}

func (p *parser) caseOf(start Span) *Node {
	name, operands := "case", []*Node(nil)
	if p.peek().key != "when" {
		name, operands = "case of", append(operands, p.expression())
	}
	p.expect("when")
	for more := true; more; more = p.accept("when") {
		operands = append(operands, p.expression())
		p.expect("then")
		operands = append(operands, p.expression())
	}
	otherwise := p.node(start, Constant, "null")
	if p.accept("else") {
		otherwise = p.expression()
	}
	p.expect("end")
	return p.operator(start, name, append(operands, otherwise)...)
}

func (p *parser) interval(start Span) *Node {
	amount := p.primary()
	unit := p.peek()
	if unit.kind == wordToken && levelOf(unit.key) == 0 && !isReserved(unit.key, "") && !endsOrdering(unit.key) {
		one := p.node(unit.Span, String, "1 "+p.take().key)
		return p.operator(start, "interval", amount, p.node(unit.Span, Cast, "INTERVAL", one))
	}
	if amount.Kind != String {
		p.unexpected("a unit such as DAY")
	}
	return p.node(start, Cast, "INTERVAL", amount)
}

func endsOrdering(word string) bool {
	return word == "asc" || word == "desc" || word == "nulls" || word == "order"
}

func (p *parser) structure(start Span) *Node {
	var names []string
	var members []*Node
	p.each("}", func() {
		if p.peek().kind == stringToken {
			names = append(names, p.take().text)
		} else {
			names = append(names, p.name().text)
		}
		p.expect(":")
		members = append(members, p.expression())
	})
	n := p.node(start, Struct, "", members...)
	n.Names = names
	return n
}
