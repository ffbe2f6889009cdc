// Package web is gander's HTTP client.
//
// [New] makes a [Client] with a [Policy] of timeouts and retries. [Client.Get]
// reads a response into memory and [Client.Download] into a file; either has
// the whole body or fails. A user's headers and password go only to the host
// that they were given for, and errors hold no secrets.
package web

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"
)

// Policy says how long to wait, how often to try and how much to take.
type Policy struct {
	// Connect limits making a connection, and Silence the wait for any byte after that.
	Connect, Silence time.Duration
	// Retries is how many more attempts follow a connection failure, 429 or 5xx.
	Retries int
	// Backoff is the first wait, which doubles each time. Retry-After replaces
	// it. No wait is longer than MaxWait.
	Backoff, MaxWait time.Duration
	// SecondsOnly ignores a Retry-After that is a date.
	SecondsOnly bool
	// MaxBody is the most bytes that [Client.Get] takes, and MaxDownload the
	// most that [Client.Download] does, both after decompression.
	MaxBody, MaxDownload int64
}

// DefaultPolicy is the policy for sources.
func DefaultPolicy() Policy {
	return Policy{
		Connect: 30 * time.Second, Silence: 300 * time.Second,
		Retries: 4, Backoff: 500 * time.Millisecond, MaxWait: 300 * time.Second,
		MaxBody: 1 << 30, MaxDownload: 1 << 40,
	}
}

// Client makes GET requests, from any number of goroutines.
type Client struct {
	policy    Policy
	transport *http.Transport
}

// New makes a client, which the caller closes. It follows the environment's
// proxy and CA bundle variables.
func New(policy Policy) (*Client, error) {
	roots, err := trustedRoots()
	if err != nil {
		return nil, err
	}
	return &Client{policy: policy, transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: policy.Connect}).DialContext,
		TLSHandshakeTimeout: policy.Connect,
		TLSClientConfig:     &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12},
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: 32,
		IdleConnTimeout:     time.Minute,
	}}, nil
}

// Close drops the connections that are kept for reuse.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

// trustedRoots is the system's authorities and those of the bundles that the
// environment names; nil, meaning the system's, if it names none.
func trustedRoots() (roots *x509.CertPool, err error) {
	for _, variable := range []string{"SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"} {
		path := os.Getenv(variable)
		if path == "" {
			continue
		}
		if roots == nil {
			if roots, err = x509.SystemCertPool(); err != nil {
				return nil, err
			}
		}
		bundle, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("the CA bundle in %s cannot be read: %s", variable, err.Error())
		}
		if !roots.AppendCertsFromPEM(bundle) {
			return nil, fmt.Errorf("the CA bundle in %s, %s, holds no PEM certificate", variable, path)
		}
	}
	return roots, nil
}
