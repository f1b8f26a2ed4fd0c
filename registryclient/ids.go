package registryclient

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
)

// SchemaByID returns the schema with an id. It is fetched once, and then kept
// until the cache is full. [ErrUnknownID] is remembered for a few seconds.
func (c *Client) SchemaByID(ctx context.Context, id int32) (*Schema, error) {
	// A question costs allocations, and some programs ask for every record.
	if e := c.byID.get(idKey(id)); e != nil && e.fresh() {
		c.emit(EventCacheHit, idKey(id), nil)
		return &e.Schema, nil
	}
	a, err := c.resolve(ctx, c.idQuestion(id))
	if err != nil {
		return nil, during(err, "schema id %d", id)
	}
	return &a.Schema, nil
}

// SchemaByGUID is [Client.SchemaByID] for a GUID in its printed form. A
// registry that has no GUIDs gives [ErrUnsupported].
func (c *Client) SchemaByGUID(ctx context.Context, guid string) (*Schema, error) {
	if guid == "" {
		return nil, errors.New("registryclient: the GUID is empty")
	}
	k := key{call: callSchemaByGUID, digest: strings.ToLower(guid)}
	a, err := c.resolve(ctx, &question{
		key:  k,
		held: func() (*answer, error) { return c.snapshot.byGUID(k.digest) },
		fetch: func(ctx context.Context) (*answer, error) {
			return c.fetchSchema(ctx, k, request{path: "/schemas/guids/" + segment(k.digest), optional: true})
		},
	})
	if err != nil {
		return nil, during(err, "schema GUID %q", guid)
	}
	return &a.Schema, nil
}

func idKey(id int32) key { return key{call: callSchemaByID, id: id} }

func (c *Client) idQuestion(id int32) *question {
	return &question{
		key:  idKey(id),
		held: func() (*answer, error) { return c.snapshot.byID(id) },
		fetch: func(ctx context.Context) (*answer, error) {
			return c.fetchSchema(ctx, idKey(id), request{path: fmt.Sprint("/schemas/ids/", id)})
		},
	}
}

func (c *Client) fetchSchema(ctx context.Context, k key, route request) (*answer, error) {
	route.call, route.method, route.byID = k.call, http.MethodGet, true
	r := expecting(route, document.hasText)
	reply, err := c.flood.pass(k, c.transport.timeout, func() (any, error) { return c.transport.send(ctx, r) })
	if errors.Is(err, ErrUnknownID) {
		if err = sleep(ctx, c.flood.pause(k)); err == nil {
			reply, err = c.transport.recheck(ctx, r)
		}
	}
	if err != nil {
		return nil, err
	}
	d, _ := reply.(document)
	a := &answer{Version: Version{Schema: d.version(c.context).Schema}}
	if k.call == callSchemaByID {
		a.ID = k.id
	} else if a.GUID = k.digest; c.context.of(d.Subject) != c.context {
		a.ID = 0 // it is another context's
	}
	return a, nil
}
