package dataset

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"strconv"
	"time"
)

const customersAtFullSize = 50_000

// A table is the content of a CSV file.
type table struct {
	header []string
	rows   iter.Seq[[]string]
}

// orders refer to customers, one in fifty to a customer who is not listed.
func (c *Country) orders() table {
	statuses := []string{"N", "P", "P", "S", "S", "S", "R", "X"}
	products := []string{"gravel", "Sand", " topsoil", "road salt ", "Bark, fine", "cement", "paving stone"}
	firstDay := time.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC)
	customers := c.count(customersAtFullSize)
	return table{
		header: []string{"order_id", "customer", "ordered", "status", "product", "quantity", "amount"},
		rows: rows(c.random("orders"), c.count(2_000_000), func(r *rand.Rand, id int64) []string {
			return []string{
				strconv.FormatInt(id, 10),
				customerCode(1 + r.Int64N(int64(customers+customers/50))),
				firstDay.AddDate(0, 0, r.IntN(1800)).Format(time.DateOnly),
				pick(r, statuses),
				pick(r, products),
				strconv.Itoa(1 + r.IntN(40)),
				strconv.FormatFloat(400*r.ExpFloat64(), 'f', 2, 64),
			}
		}),
	}
}

func (c *Country) customers() table {
	regions := []string{"North", "East", "South", "West", "Central"}
	return table{
		header: []string{"code", "name", "region"},
		rows: rows(c.random("customers"), c.count(customersAtFullSize), func(r *rand.Rand, id int64) []string {
			return []string{customerCode(id), placeName(r) + pick(r, []string{" Farm", " Transport", " Builders"}), pick(r, regions)}
		}),
	}
}

func customerCode(id int64) string { return fmt.Sprintf("C%06d", id) }
