package crs

import (
	"fmt"
	"math"

	"github.com/gander-geo/gander/geom"
)

const (
	radians    = math.Pi / 180
	squareSize = 100_000 // metres along a lettered square

	// A position on a whole metre must not lose it to rounding on its way through
	// degrees. This is the allowance that NGA's converter makes.
	truncationSlack = 0.000499

	gridLetters = "ABCDEFGHJKLMNPQRSTUVWXYZ" // no I or O
	// Polar columns also skip D, E, M, N, V and W. They start at the pole, and
	// wrap around to the west of it.
	polarColumns = "ABCFGHJKLPQRSTUXYZ"
)

// UTMZone is the code of the WGS 84 UTM system whose plain 6° zone holds a position.
func UTMZone(lon, lat float64) string {
	base := 32600
	if lat < 0 {
		base = 32700
	}
	return fmt.Sprintf("EPSG:%d", base+plainZone(wrapLongitude(lon)))
}

// wrapLongitude brings lon into [-180, 180).
func wrapLongitude(lon float64) float64 {
	if lon >= -180 && lon < 180 {
		return lon
	}
	if lon = math.Remainder(lon, 360); lon == 180 {
		return -180
	}
	return lon
}

func plainZone(lon float64) int { return (int(math.Floor(lon))+180)/6 + 1 }

// mgrsZone is the zone with Norway's and Svalbard's exceptions.
func mgrsZone(lon, lat float64) int {
	switch {
	case lat >= 56 && lat < 64 && lon >= 3 && lon < 6:
		return 32
	case lat >= 72 && lon >= 0 && lon < 42:
		return 31 + 2*((int(lon)+3)/12)
	}
	return plainZone(lon)
}

// AppendMGRS appends the military grid reference of a position, truncated to
// the metre and without spaces. Beyond a pole, it appends nothing.
func AppendMGRS(dst []byte, lon, lat float64) (out []byte, ok bool) {
	if !geom.IsFinite(lon) || !(math.Abs(lat) <= 90) {
		return dst, false
	}
	lon = wrapLongitude(lon)
	if lat > 84 || lat < -80 {
		return appendPolar(dst, lon, lat), true
	}
	zone := mgrsZone(lon, lat)
	x, y := transverseMercator(lon-float64(6*zone-183), lat)
	if lat < 0 {
		y = min(y, -0.5) // the slack must not cross the equator
	}
	column, east := splitSquare(x + 500_000)
	row, north := splitSquare(y) // the southern false northing is a whole number of letter cycles
	band := min((int(math.Floor(lat))+80)/8, 19)
	dst = appendDigits(dst, zone, 10)
	dst = append(dst, gridLetters[2+band], gridLetters[(zone-1)%3*8+column-1], gridLetters[(row+100+(zone+1)%2*5)%20])
	return appendDigits(appendDigits(dst, east, squareSize/10), north, squareSize/10), true
}

func appendPolar(dst []byte, lon, lat float64) []byte {
	x, y := polarStereographic(lon, lat)
	const origin = 20 // the pole's column and row
	column, east := splitSquare(x + origin*squareSize)
	row, north := splitSquare(y + origin*squareSize)
	half, firstRow := byte('A'), 8
	if lat > 0 {
		half, firstRow = 'Y', 13
	}
	if column >= origin {
		half++
	}
	dst = append(dst, half, polarColumns[(column-origin+len(polarColumns))%len(polarColumns)], gridLetters[row-firstRow])
	return appendDigits(appendDigits(dst, east, squareSize/10), north, squareSize/10)
}

// splitSquare gives the square that holds a coordinate, and the whole metres into it.
func splitSquare(metres float64) (square, rest int) {
	whole := int(math.Floor(metres + truncationSlack))
	rest = (whole%squareSize + squareSize) % squareSize
	return (whole - rest) / squareSize, rest
}

// appendDigits writes n from the given decimal place down, with leading zeros.
func appendDigits(dst []byte, n, place int) []byte {
	for ; place > 0; place /= 10 {
		dst = append(dst, byte('0'+n/place%10))
	}
	return dst
}

func eccentricity() float64 { return math.Sqrt(flattening * (2 - flattening)) }

func isometricLatitude(lat float64) float64 {
	e := eccentricity()
	return math.Asinh(math.Tan(lat*radians)) - e*math.Atanh(e*math.Sin(lat*radians))
}

// transverseMercator is UTM about longitude 0 with no false origin, by Krüger's
// series to the fourth order, which within a zone is good to a micrometre.
func transverseMercator(lon, lat float64) (x, y float64) {
	const (
		n     = flattening / (2 - flattening)
		scale = 0.9996 * equatorRadius / (1 + n) * (1 + n*n/4 + n*n*n*n/64)
	)
	psi := isometricLatitude(lat)
	sin, cos := math.Sincos(lon * radians)
	xi, eta := math.Atan2(math.Sinh(psi), cos), math.Atanh(sin/math.Cosh(psi))
	x, y = eta, xi
	for i, alpha := range [...]float64{
		n/2 - 2*n*n/3 + 5*n*n*n/16 + 41*n*n*n*n/180,
		13*n*n/48 - 3*n*n*n/5 + 557*n*n*n*n/1440,
		61*n*n*n/240 - 103*n*n*n*n/140,
		49561 * n * n * n * n / 161280,
	} {
		k := float64(2*i + 2)
		sin, cos := math.Sincos(k * xi)
		x += alpha * cos * math.Sinh(k*eta)
		y += alpha * sin * math.Cosh(k*eta)
	}
	return scale * x, scale * y
}

// polarStereographic is UPS about the nearer pole, with no false origin.
func polarStereographic(lon, lat float64) (x, y float64) {
	e := eccentricity()
	radius := 2 * 0.994 * equatorRadius * math.Exp(-isometricLatitude(math.Abs(lat))) /
		math.Sqrt(math.Pow(1+e, 1+e)*math.Pow(1-e, 1-e))
	sin, cos := math.Sincos(lon * radians)
	return radius * sin, -math.Copysign(radius, lat) * cos
}
