package geom

// AppendFlat appends g with only those of its Z and M that keep has.
func AppendFlat(dst []byte, g WKB, keep Layout) []byte {
	if g.IsNull() || g.Layout()&^keep == 0 {
		return append(dst, g...)
	}
	return AppendInLayout(dst, g, g.Layout()&keep)
}

// AppendInLayout appends g with ordinates dropped, or added as 0, to suit l.
func AppendInLayout(dst []byte, g WKB, l Layout) []byte {
	r := wkbReader{rest: g, out: dst, layout: l, narrow: true}
	r.geometry(TypeCollection, 0)
	return r.out
}
