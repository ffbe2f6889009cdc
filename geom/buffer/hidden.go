package buffer

// hide marks those of the latest segments that lie deep in the disc of a vertex near
// a corner. Where vertices are close, that is most segments and nearly all crossings.
func (c *curve) hide(from, corner int) {
	// A round buffer covers all that is nearer than the chords of its arcs, which
	// span a step and a half at most.
	half := 0.75 * c.step()
	inner := c.distance * max(0, 1-half*half/2-slightCorner/2)
	covers := func(vertex, segment int) bool {
		return uint(vertex) < uint(len(c.path)) &&
			squaredDistance(c.path[vertex], c.points[segment]) < inner*inner && squaredDistance(c.path[vertex], c.points[segment+1]) < inner*inner
	}
	const farthest = 256
	c.padHidden()
	for segment, witness := from, corner; segment < len(c.hidden); segment++ {
		found := covers(witness, segment) || covers(corner, segment)
		for away := 1; !found && away <= farthest; away *= 2 {
			if witness = corner + away; !covers(witness, segment) {
				witness = corner - away
			}
			found = covers(witness, segment)
		}
		c.hidden[segment] = found
	}
}

// padHidden gives each segment drawn so far a place in hidden.
func (c *curve) padHidden() {
	c.hidden = append(c.hidden, make([]bool, max(0, len(c.points)-1-len(c.hidden)))...)
}

func (c *curve) isHidden(segment int) bool { return segment < len(c.hidden) && c.hidden[segment] }
