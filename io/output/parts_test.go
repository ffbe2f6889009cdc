package output_test

import (
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"

	"github.com/gander-geo/gander/engine"
)

// checkPartsOnS3 is part of TestS3, whose server takes long to start.
func checkPartsOnS3(f folder, client *minio.Client) {
	const uri = "s3://maps/parts/out.parquet"
	ctx, options := f.Context(), engine.Options{Dir: f.dir}
	pipeline := f.pipeline("sources: [{id: s, uri: rows.csv}]\nbase: s\noutput: {path: '" + uri + "', layer: out}")
	draft := func(rows string, parts int) *engine.ClusterJob {
		f.write("rows.csv", "n\n"+rows)
		job, err := pipeline.PlanCluster(ctx, options, parts, 0)
		f.check(err)
		for _, task := range []int{0, 0, 1, parts - 1} { // some of them twice
			f.check(f.engine.RunTask(ctx, job, options, 0, task, func(func(engine.Message, error) bool) {}, nil))
		}
		return job
	}
	expect := func(want string, objects int) {
		f.Helper()
		f.expect("uri: '"+uri+"'", want)
		var keys []string
		for object := range client.ListObjectsIter(ctx, "maps", minio.ListObjectsOptions{Prefix: "parts/", Recursive: true}) {
			if f.check(object.Err); !strings.HasSuffix(object.Key, "/") {
				keys = append(keys, object.Key)
			}
		}
		if len(keys) != objects {
			f.Errorf("the bucket holds %q, want %d objects", keys, objects)
		}
	}
	f.write("rows.csv", "n\n0\n")
	_, err := pipeline.Run(ctx, options)
	f.check(err)
	f.check(draft("1\n2\n3\n", 3).Publish(ctx))
	expect("1 | 2 | 3", 4)
	f.check(draft("8\n9\n", 2).Discard(ctx))
	expect("1 | 2 | 3", 4)
	job := draft("4\n5\n", 2)
	f.expect("uri: '"+uri+"'", "1 | 2 | 3")
	f.check(job.Publish(ctx))
	expect("4 | 5", 3)
	_, err = pipeline.RunPart(ctx, options, 1, 2)
	f.refused(err, "other parts")
}

func TestPartsOfALayeredFormat(t *testing.T) {
	f := newFolder(t)
	f.write("rows.csv", "n\n1\n2\n3\n4\n")
	pipeline := f.pipeline("sources: [{id: s, uri: rows.csv}]\nbase: s\noutput: {path: out.gpkg, layers: [{layer: a}, {layer: b, filter: n % 2 = 0}]}")
	for part := 1; part <= 2; part++ {
		_, err := pipeline.RunPart(t.Context(), engine.Options{Dir: f.dir}, part, 2)
		f.check(err)
	}
	f.expect("uri: 'out.gpkg/*.gpkg', layer: a", "1 | 2 | 3 | 4")
	f.expect("uri: out.gpkg/part-000002-of-000002.gpkg, layer: b", "4")
}
