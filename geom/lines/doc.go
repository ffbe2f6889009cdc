// Package lines cuts lines where they meet, joins them, and finds what they enclose.
//
// A [Cutter] cuts one geometry at a time into [Piece]s: where the features of an
// [Index] meet it, where those of an [Overlay] run along it, or where the other
// lines of its [Network] do. Those three are read-only and may be shared. Pieces
// keep the line's own vertices, share their ends exactly, and add up to the line.
// [Combine] joins lines end to end, [Union] cuts them and drops what is repeated,
// and [Polygonize] makes faces of them.
//
// Time grows with the number of segments, and of pairs of them that meet. Repeated
// lines are paired only once, and segments that end at one point only to be marked. So
// it grows with the square of the number of lines only where they cross at one point
// between their vertices, or share a stretch without being the same.
package lines
