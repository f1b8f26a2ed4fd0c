package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/registryclient/registrytest"
)

// A demo holds the servers and clients that the steps share.
type demo struct {
	out         io.Writer
	brokers     kgo.Opt
	kafka       *kgo.Client
	registryURL string
	registry    *registryclient.Client
	local       *registrytest.Server // nil with a real registry
	link        link
	closers     []func()

	produced []*kgo.Record // by this run
}

func (d *demo) open(ctx context.Context, brokers, registryURL string) (err error) {
	if brokers == "" {
		cluster, err := kfake.NewCluster(kfake.NumBrokers(1))
		if err != nil {
			return err
		}
		d.closers = append(d.closers, cluster.Close)
		brokers = cluster.ListenAddrs()[0]
	}
	if registryURL == "" {
		d.local = registrytest.NewServer()
		d.closers = append(d.closers, d.local.Close)
		registryURL = d.local.URL
	}
	d.brokers, d.registryURL = kgo.SeedBrokers(strings.Split(strings.ReplaceAll(brokers, " ", ""), ",")...), registryURL
	if d.registry, err = registryclient.New(registryURL); err != nil {
		return err
	}
	if d.kafka, err = kgo.NewClient(d.brokers, kgo.DefaultProduceTopic(topic)); err != nil {
		return err
	}
	d.closers = append(d.closers, d.kafka.Close)
	if _, err := kadm.NewClient(d.kafka).CreateTopic(ctx, 1, -1, nil, topic); err != nil && !errors.Is(err, kerr.TopicAlreadyExists) {
		return fmt.Errorf("creating topic %s: %w", topic, err)
	}
	return nil
}

func (d *demo) close() {
	for _, closer := range slices.Backward(d.closers) {
		closer()
	}
}

// lines matches as many whole words as fit on a line.
var lines = regexp.MustCompile(`\S.{0,110}(?: |$)|\S+`)

func (d *demo) say(format string, args ...any) {
	wrapped := lines.FindAllString(fmt.Sprintf(format, args...), -1)
	_, _ = fmt.Fprintln(d.out, "  ", strings.Join(wrapped, "\n     "))
}

// stopRegistry stops the registry in process. A real one is not ours to stop,
// so it cuts d.link instead.
func (d *demo) stopRegistry() (start func()) {
	if d.local != nil {
		d.say("registry stopped")
		d.local.Stop()
		return d.local.Start
	}
	d.say("registry cut off (it keeps running; only this program's link to it is down)")
	d.link.cut.Store(true)
	return func() { d.link.cut.Store(false) }
}

// A link is an HTTP transport that can be cut.
type link struct{ cut atomic.Bool }

func (l *link) RoundTrip(req *http.Request) (*http.Response, error) {
	if l.cut.Load() {
		return nil, errors.New("the link is cut")
	}
	return http.DefaultTransport.RoundTrip(req)
}
