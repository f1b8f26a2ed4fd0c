package registrytest_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"

	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/registryclient/registrytest"
)

func ExampleNewServer() {
	srv := registrytest.NewServer()
	defer srv.Close()
	ctx := context.Background()
	client, err := registryclient.New(srv.URL, registryclient.WithRetries(0))
	if err != nil {
		log.Panic(err)
	}

	id, err := client.Register(ctx, "counts-value", registryclient.Schema{Text: `"long"`})
	fmt.Println(id, err)
	_, err = client.Register(ctx, "counts-value", registryclient.Schema{Text: `"string"`})
	fmt.Println("incompatible:", errors.Is(err, registryclient.ErrIncompatible))

	srv.SetOutage(http.StatusServiceUnavailable)
	_, err = client.SchemaByID(ctx, id)
	fmt.Println("unavailable:", errors.Is(err, registryclient.ErrUnavailable))
	fmt.Println(srv.Requests(), "requests")
	// Output:
	// 1 <nil>
	// incompatible: true
	// unavailable: true
	// 3 requests
}
