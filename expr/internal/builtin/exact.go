package builtin

import (
	"math"
	"math/bits"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/gander-geo/gander/internal/table"
)

// These operations report whether the result fits. A division by zero does not.

func addInts(a, b int64) (int64, bool) {
	sum := a + b
	return sum, (a^sum)&(b^sum) >= 0
}

func subtractInts(a, b int64) (int64, bool) {
	difference := a - b
	return difference, (a^b)&(a^difference) >= 0
}

func multiplyInts(a, b int64) (int64, bool) { return narrow(wideProduct(a, b)) }

func divideInts(a, b int64) (int64, bool) {
	if b == 0 || a == math.MinInt64 && b == -1 {
		return 0, false
	}
	return a / b, true
}

func remainderOfInts(a, b int64) (int64, bool) {
	if b == 0 {
		return 0, false
	}
	return a % b, true
}

func floorDivide(a, positive int64) int64 { return a/positive + a%positive>>63 }

func narrow(v table.Wide) (int64, bool) {
	n := int64(v.LowBits())
	return n, v.HighBits() == n>>63
}

func wideProduct(a, b int64) table.Wide {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	return decimal128.New(int64(hi)-a>>63&b-b>>63&a, lo)
}

func addWide(a, b table.Wide) (table.Wide, bool) {
	sum := a.Add(b)
	return sum, (a.HighBits()^sum.HighBits())&(b.HighBits()^sum.HighBits()) >= 0
}

func subtractWide(a, b table.Wide) (table.Wide, bool) {
	difference := a.Sub(b)
	return difference, (a.HighBits()^b.HighBits())&(a.HighBits()^difference.HighBits()) >= 0
}

func multiplyWide(a, b table.Wide) (table.Wide, bool) {
	x, xNarrow := narrow(a)
	if y, yNarrow := narrow(b); xNarrow && yNarrow {
		return wideProduct(x, y), true
	}
	exact, wrapped := a.BigInt(), a.Mul(b)
	return wrapped, exact.Mul(exact, b.BigInt()).Cmp(wrapped.BigInt()) == 0
}

func divideWide(a, b table.Wide) (table.Wide, bool) {
	if b == decimal128.FromI64(-1) {
		return subtractWide(table.Wide{}, a)
	}
	x, xNarrow := narrow(a)
	if y, yNarrow := narrow(b); yNarrow && (xNarrow || y == 0) {
		quotient, ok := divideInts(x, y)
		return decimal128.FromI64(quotient), ok
	}
	if b == decimal128.FromI64(1) {
		return a, true
	}
	quotient := a.BigInt()
	return decimal128.FromBigInt(quotient.Quo(quotient, b.BigInt())), true
}

func remainderOfWide(a, b table.Wide) (table.Wide, bool) {
	quotient, _ := divideWide(a, b)
	return a.Sub(quotient.Mul(b)), b.Sign() != 0
}

func maxDecimal(t table.Type) table.Wide { return decimal128.GetMaxValue(int32(t.Precision)) }
