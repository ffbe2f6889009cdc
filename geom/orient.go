package geom

import (
	"math"
	"math/big"
)

// Products in this file are wrapped in float64(), which forbids the compiler to
// fuse them into the following sum: the error bounds assume both are rounded.

const (
	// orientError bounds the rounding error of the plain determinant, relative
	// to the sizes of its two products: Shewchuk's (3 + 16ε)ε, rounded up.
	orientError = 0x1p-51
	// Between these magnitudes no product, or error of a product, overflows or underflows.
	leastSafe, greatestSafe = 0x1p-400, 0x1p400
)

// Orient is 1 if c lies to the left of the line from a to b, -1 if to the
// right, and 0 if on it. It is exact for all finite coordinates.
func Orient(a, b, c Point) int {
	left, right := float64((a.X-c.X)*(b.Y-c.Y)), float64((a.Y-c.Y)*(b.X-c.X))
	bound := orientError*(math.Abs(left)+math.Abs(right)) + leastSafe*leastSafe
	if det := left - right; math.Abs(det) > bound {
		return 1 | int(int64(math.Float64bits(det))>>63) // its sign, without a branch to mispredict
	}
	return orientExactly(a, b, c)
}

// CompareAngles orders the rays from origin through p and q anticlockwise, from just after south.
func CompareAngles(origin, p, q Point) int {
	switch pEast, qEast := origin.Before(p), origin.Before(q); {
	case pEast == qEast:
		return Orient(origin, q, p)
	case pEast:
		return -1
	}
	return 1
}

func orientExactly(a, b, c Point) int {
	if a == c || b == c || a == b {
		return 0
	}
	for _, v := range [...]float64{a.X, a.Y, b.X, b.Y, c.X, c.Y} {
		if v = math.Abs(v); v != 0 && !(leastSafe <= v && v <= greatestSafe) {
			return orientRationally(a, b, c)
		}
	}
	switch det := determinant(a, b, c); {
	case det > 0:
		return 1
	case det < 0:
		return -1
	}
	return 0
}

// orientRationally is slow, and right at any magnitude. NaN and infinity give 0.
func orientRationally(a, b, c Point) int {
	var v [6]big.Rat
	for i, f := range [...]float64{a.X, a.Y, b.X, b.Y, c.X, c.Y} {
		if v[i].SetFloat64(f) == nil {
			return 0
		}
	}
	for i := range 4 {
		v[i].Sub(&v[i], &v[4+i%2])
	}
	return v[0].Mul(&v[0], &v[3]).Cmp(v[1].Mul(&v[1], &v[2]))
}

// determinant is twice the signed area of a triangle, right to its last bits
// however thin the triangle is, for coordinates of safe magnitude.
func determinant(a, b, c Point) float64 {
	ax, e1 := twoSum(a.X, -c.X)
	ay, e2 := twoSum(a.Y, -c.Y)
	bx, e3 := twoSum(b.X, -c.X)
	by, e4 := twoSum(b.Y, -c.Y)
	if e1 == 0 && e2 == 0 && e3 == 0 && e4 == 0 {
		// The differences are exact, so Kahan's 2×2 determinant applies.
		right := float64(ay * bx)
		return math.FMA(ax, by, -right) - math.FMA(ay, bx, -right)
	}
	var sum expansion
	for _, f := range [...][2]float64{{a.X, b.Y}, {-a.Y, b.X}, {b.X, c.Y}, {-b.Y, c.X}, {c.X, a.Y}, {-c.Y, a.X}} {
		product := float64(f[0] * f[1])
		sum.add(math.FMA(f[0], f[1], -product))
		sum.add(product)
	}
	return sum.rounded()
}

// expansion is an exact sum, held as terms that share no bits, smallest first.
type expansion struct {
	terms [12]float64
	n     int
}

func (e *expansion) add(v float64) {
	kept := 0
	for _, term := range e.terms[:e.n] {
		var lost float64
		if v, lost = twoSum(v, term); lost != 0 {
			e.terms[kept] = lost
			kept++
		}
	}
	e.terms[kept], e.n = v, kept+1
}

func (e *expansion) rounded() float64 {
	sum := 0.0
	for _, term := range e.terms[:e.n] {
		sum += term
	}
	return sum
}

// twoSum gives a+b as it is rounded, and exactly what the rounding lost.
func twoSum(a, b float64) (sum, lost float64) {
	sum = a + b
	fromB := sum - a
	return sum, (a - (sum - fromB)) + (b - fromB)
}
