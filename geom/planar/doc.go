// Package planar holds what the algorithms on noded linework have in common.
//
// A [Graph] is made of segments that meet only at their ends, and [Graph.Faces]
// gives what they enclose. [PointSet] numbers vertices, [Sets] groups numbers,
// [DropCopies] thins piles of shapes, and [Course] and [MeetsSooner] order points along and around a segment. All of
// that is exact: noding and snapping, which round, are the caller's job.
package planar
