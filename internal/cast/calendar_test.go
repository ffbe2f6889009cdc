package cast

import (
	"testing"
	"time"
)

func TestDateOfAgreesWithPackageTime(t *testing.T) {
	for _, year := range []int{-5_799_999, -400, -100, -1, 0, 1, 1600, 1900, 1969, 1970, 2000, 2023, 2024, 2100, 5_800_000} {
		for month := 1; month <= 12; month++ {
			for day := 0; day <= 32; day++ {
				want := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
				days, ok := DateOf(year, month, day)
				if ok != (want.Day() == day) || ok && int64(days)*secondsPerDay != want.Unix() {
					t.Fatalf("DateOf(%d, %d, %d) = %d, %v", year, month, day, days, ok)
				}
			}
		}
	}
}
