package parquet

import "github.com/klauspost/compress/zstd"

// compressor makes ZSTD frames.
type compressor struct {
	matcher *zstd.Encoder
}

func (c *compressor) compress(dst, src []byte) (_ []byte, err error) {
	if c.matcher == nil {
		c.matcher, err = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
			zstd.WithEncoderCRC(false), zstd.WithZeroFrames(true), zstd.WithWindowSize(1<<20))
		if err != nil {
			return nil, err
		}
	}
	return c.matcher.EncodeAll(src, dst), nil
}
