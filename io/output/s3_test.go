package output_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/gander-geo/gander/bench/testserver"
	"github.com/gander-geo/gander/engine"
)

// startS3 runs SeaweedFS with the bucket "maps", and points the AWS variables at it.
func startS3(f folder) *minio.Client {
	const key, secret = "test-key", "test-secret"
	dir, ports := f.TempDir(), testserver.Ports(f, 8)
	f.write("s3.json", fmt.Sprintf(`{"identities": [{"name": "test", "credentials": [{"accessKey": %q, "secretKey": %q}], "actions": ["Admin"]}]}`, key, secret))
	server := exec.Command(testserver.Program(f, "s3", "weed"), "server", "-s3", "-dir="+dir, "-s3.config="+filepath.Join(f.dir, "s3.json"),
		"-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.ip.bind=127.0.0.1", "-master.telemetry=false", "-s3.port.iceberg=0",
		"-master.volumeSizeLimitMB=64", "-volume.max=0", "-filer.localSocket="+dir+"/filer", "-s3.localSocket="+dir+"/s3")
	for i, part := range []string{"s3", "master", "volume", "filer"} {
		server.Args = append(server.Args, "-"+part+".port="+ports[2*i], "-"+part+".port.grpc="+ports[2*i+1])
	}
	server.Dir, server.Env = dir, []string{"HOME=" + dir}
	address := "127.0.0.1:" + ports[0]
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": "http://" + address, "AWS_ENDPOINT_URL_S3": "", "AWS_REGION": "us-east-1",
		"AWS_ACCESS_KEY_ID": key, "AWS_SECRET_ACCESS_KEY": secret, "AWS_SESSION_TOKEN": "",
	} {
		f.Setenv(name, value)
	}
	client, err := minio.New(address, &minio.Options{Creds: credentials.NewStaticV4(key, secret, ""), Region: "us-east-1", MaxRetries: 1})
	f.check(err)
	testserver.Start(f, server, os.Kill, func() error {
		made := client.MakeBucket(f.Context(), "maps", minio.MakeBucketOptions{})
		if _, err := client.PutObject(f.Context(), "maps", "ready", strings.NewReader("1"), 1, minio.PutObjectOptions{}); err != nil {
			return errors.Join(made, err)
		}
		return nil
	})
	return client
}

func TestS3(t *testing.T) {
	f := newFolder(t)
	client := startS3(f)
	exists := func(key string) bool {
		_, err := client.StatObject(t.Context(), "maps", key, minio.StatObjectOptions{})
		return err == nil
	}
	run := func(source, output string) error {
		_, err := f.pipeline(fmt.Sprintf("sources: [{id: s, uri: '%s'}]\nbase: s\noutput: {path: '%s', layer: out}", source, output)).
			Run(t.Context(), engine.Options{Dir: f.dir})
		return err
	}
	for _, name := range []string{"a b/å+1.parquet", "top.gpkg", "d/p.shp", "d/p.csv"} {
		f.check(f.add("s3://maps/"+name, keep, "n=1"))
		f.check(f.add("s3://maps/"+name, keep, "n=2"))
		f.refused(f.add("s3://maps/"+name, "layer: out", "n=CAST(OGC_FID || 'x' AS INTEGER)"), "1x")
		f.expect("uri: 's3://maps/"+name+"'", "1"+point+" | 2"+point)
	}

	_, err := client.PutObject(t.Context(), "maps", "d/p.qix", strings.NewReader("1"), 1, minio.PutObjectOptions{})
	f.check(err)
	if f.check(f.add("s3://maps/d/p.shp", "layer: out", "n=3")); exists("d/p.qix") || !exists("d/p.prj") || !exists("d/p.csv") {
		t.Error("replacing a Shapefile must remove its old index, and nothing else")
	}

	f.check(f.add("s3://maps/many.parquet", "layers: [{layer: b, mapping: [{to: n, expr: '2'}]}, {layer: a}]", "n=1"))
	f.expect("uri: 's3://maps/m*/?.parquet'", "1"+point+" | 2"+point)
	f.refused(run("s3://maps/many/*.parquet", "s3://maps/many/a.parquet"), "both an input and the output")
	_, err = client.PutObject(t.Context(), "maps", "many/b.parquet.UNFINISHED.txt", strings.NewReader("1"), 1, minio.PutObjectOptions{})
	f.check(err)
	f.refused(run("s3://maps/many/*.parquet", "out.csv"), "was stopped")
	f.check(f.add("s3://maps/many.parquet", "layers: [{layer: b}, {layer: a}]", "n=1"))
	f.check(run("s3://maps/many/*.parquet", "out.csv"))
	f.refused(run("s3://maps/gone.csv", "out.csv"), "does not exist")
	f.refused(run("s3://maps/gone*.csv", "out.csv"), "no file matches")

	checkPartsOnS3(f, client)
	checkRivalAppends(f)

	// Large enough to go up in several parts, and come down in several ranges.
	large := strings.Builder{}
	large.WriteString("noise\n")
	random, noise := rand.NewChaCha8([32]byte{}), make([]byte, 10_000)
	for range 2000 {
		_, _ = random.Read(noise)
		fmt.Fprintf(&large, "%x\n", noise)
	}
	f.write("large.csv", large.String())
	f.check(run("large.csv", "s3://maps/large.parquet"))
	if f.check(run("s3://maps/large.parquet", "back.csv")); f.bytes("back.csv") != large.String() {
		t.Error("a large file came back changed")
	}

	t.Setenv("AWS_SECRET_ACCESS_KEY", "wrong")
	f.refused(run("s3://maps/top.gpkg", "out.csv"), "AWS_SECRET_ACCESS_KEY")
	f.refused(run("seed.csv", "s3://maps/new.csv"), "AWS_SECRET_ACCESS_KEY")
}

// checkRivalAppends has runs add to one object at once. Each must keep its row, or fail.
func checkRivalAppends(f folder) {
	const uri, rivals = "s3://maps/rivals.csv", 6
	var succeeded atomic.Int32
	for range 3 { // the first round finds no object
		var runs sync.WaitGroup
		for range rivals {
			runs.Go(func() {
				if err := f.add(uri, keep, "n=1"); err == nil {
					succeeded.Add(1)
				} else {
					f.refused(err, "changed")
				}
			})
		}
		runs.Wait()
	}
	f.expect("uri: '"+uri+"'", strings.Repeat("1"+point+" | ", int(succeeded.Load())-1)+"1"+point)
}
