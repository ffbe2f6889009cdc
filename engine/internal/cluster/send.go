package cluster

import (
	"maps"
	"slices"
	"sort"
	"sync"

	"github.com/gander-geo/gander/engine/internal/partition"
	"github.com/gander-geo/gander/engine/internal/plan"
	"github.com/gander-geo/gander/engine/internal/store"
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/internal/table"
)

// Message is some rows on their way to a task. A task must get its messages in
// the order of Channel, Sender and Number, and those of one sender on one
// channel from a single run of it.
type Message struct {
	Channel, To, Sender, Number int32
	Rows                        []byte
}

// Everyone is the address of a note.
const Everyone = -1

const (
	// A rank is a task's number, and then so many bits for its rows.
	rankBits = 40
	// Rows wait until they fill a message, or until too many wait for all tasks together.
	messageBytes = 256 << 10
	waitingBytes = 32 << 20
)

// router lists the rows of a batch that go to each task. Any worker may call it.
type router func(w *step.Worker, b *table.Batch) (map[int][]int32, error)

// route makes a router, once the task has its messages.
type route func() (router, error)

func to(task int) route {
	return func() (router, error) {
		return func(_ *step.Worker, b *table.Batch) (map[int][]int32, error) {
			return map[int][]int32{task: table.Sequence(b.Len)}, nil
		}, nil
	}
}

func among(parts partition.Router) router {
	return func(w *step.Worker, b *table.Batch) (map[int][]int32, error) {
		members, err := parts(w, b)
		return maps.Collect(slices.All(members)), err
	}
}

// home sends rows, which are in order of rank, to the task that ranked them.
func home() (router, error) {
	return func(_ *step.Worker, b *table.Batch) (map[int][]int32, error) {
		members, rows := map[int][]int32{}, table.Sequence(b.Len)
		for from := 0; from < b.Len; {
			task := b.Origin.Ranks[from] >> rankBits
			end := sort.Search(b.Len, func(row int) bool { return b.Origin.Ranks[row]>>rankBits > task })
			members[int(task)], from = rows[from:end], end
		}
		return members, nil
	}, nil
}

// byRange cuts a sample of keys into even ranges. Rows that tie go to one task.
func byRange(order step.Order, sample *table.Batch, tasks int) router {
	var once sync.Once
	var sampled []table.SortKey
	var sorted []int32
	var failure error
	return among(func(w *step.Worker, b *table.Batch) ([][]int32, error) {
		keys, err := order(w, b)
		if err != nil || sample.Len == 0 {
			return [][]int32{table.Sequence(b.Len)}, err
		}
		once.Do(func() { // only real keys say which way they run
			sampled = slices.Clone(keys)
			for i := range sampled {
				sampled[i].Column = sample.Columns[i]
			}
			sorted, failure = table.Sort(w, sample.Len, sampled)
		})
		if failure != nil {
			return nil, failure
		}
		members, compare := make([][]int32, tasks), table.CompareKeys(keys, sampled)
		for row := range b.Len {
			task := sort.Search(tasks-1, func(i int) bool { return compare(row, int(sorted[(i+1)*sample.Len/tasks])) < 0 })
			members[task] = append(members[task], int32(row))
		}
		return members, nil
	})
}

// sender is the node that posts the rows that pass it, with new ranks if asked.
func (j *Job) sender(of *plan.Node, c channel, rank bool, r route) *plan.Node {
	return helper(of, func(run step.Run, in step.Stream) (step.Stream, error) {
		addresses, err := r()
		if err != nil {
			return in, err
		}
		box, next := &outbox{Job: j, channel: c, waiting: map[int]*parcel{}}, int64(j.Task)<<rankBits
		return run.Map(in, func(t *step.Task, b *step.Batch) error {
			members, err := addresses(t.Worker, b)
			if err != nil {
				return err
			}
			err = t.Later(func() error {
				own := b
				if rank {
					own, next = b.Ranked(next), next+int64(b.Len)
				}
				return box.add(own, members)
			})
			if err != nil {
				return err
			}
			return t.Emit(b)
		}, box.flush), nil
	})
}

// outbox gathers rows into messages of a useful size.
type outbox struct {
	*Job
	channel channel
	waiting map[int]*parcel
	bytes   int
}

type parcel struct {
	batches []*table.Batch
	bytes   int
}

func (o *outbox) add(b *table.Batch, members map[int][]int32) error {
	const overhead = 128 // of a column, however few its rows
	for _, task := range slices.Sorted(maps.Keys(members)) {
		rows := members[task]
		if len(rows) == 0 {
			continue
		}
		if o.waiting[task] == nil {
			o.waiting[task] = &parcel{}
		}
		own, p := b.Take(rows), o.waiting[task]
		size := own.Size() + overhead*len(own.Columns) + 8*own.Len
		if p.batches, p.bytes, o.bytes = append(p.batches, own), p.bytes+size, o.bytes+size; p.bytes >= messageBytes {
			if err := o.send(task); err != nil {
				return err
			}
		}
	}
	if o.bytes >= waitingBytes {
		return o.flush()
	}
	return nil
}

func (o *outbox) send(task int) error {
	p := o.waiting[task]
	delete(o.waiting, task)
	o.bytes -= p.bytes
	return o.tell(o.channel, task, table.Join(p.batches))
}

func (o *outbox) flush() error {
	for _, task := range slices.Sorted(maps.Keys(o.waiting)) {
		if err := o.send(task); err != nil {
			return err
		}
	}
	return nil
}

// tell posts one message, from any goroutine.
func (j *Job) tell(c channel, task int, b *table.Batch) error {
	if b.Len == 0 {
		return nil
	}
	rows, err := store.Encode(b)
	if err != nil {
		return err
	}
	j.posting.Lock()
	defer j.posting.Unlock()
	j.posted[c.number]++
	return j.post(Message{Channel: int32(c.number), To: int32(task), Sender: int32(j.Task), Number: j.posted[c.number], Rows: rows})
}
