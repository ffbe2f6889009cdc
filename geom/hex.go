package geom

// AppendHex writes g in upper-case hexadecimal.
func AppendHex(dst []byte, g WKB) []byte {
	const digits = "0123456789ABCDEF"
	for _, b := range g {
		dst = append(dst, digits[b>>4], digits[b&15])
	}
	return dst
}
