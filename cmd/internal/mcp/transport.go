package mcp

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// An answeringTransport answers the requests that came before the end of its input, as a script that
// pipes them in expects. By itself the SDK drops them as soon as the input ends.
type answeringTransport struct{ sdk.Transport }

func (t answeringTransport) Connect(ctx context.Context) (sdk.Connection, error) {
	inner, err := t.Transport.Connect(ctx)
	if err != nil {
		return nil, err
	}
	c := &answeringConnection{Connection: inner, unanswered: map[jsonrpc.ID]bool{}}
	c.changed.L = &c.mu
	return c, nil
}

type answeringConnection struct {
	sdk.Connection
	mu         sync.Mutex
	changed    sync.Cond
	unanswered map[jsonrpc.ID]bool
	// over is true once no answer can be written.
	over bool
}

// isAwaited picks the requests that end by themselves. Others, such as a subscription, may last for ever.
func isAwaited(request *jsonrpc.Request) bool {
	return request.IsCall() && slices.Contains([]string{"initialize", "server/discover", "ping", "tools/list", "tools/call"}, request.Method)
}

// Read reports the end of the input only when every awaited request has its answer.
func (c *answeringConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	if request, ok := message.(*jsonrpc.Request); ok && isAwaited(request) {
		c.unanswered[request.ID] = true
	}
	for errors.Is(err, io.EOF) && len(c.unanswered) > 0 && !c.over {
		c.changed.Wait()
	}
	return message, err
}

func (c *answeringConnection) Write(ctx context.Context, message jsonrpc.Message) error {
	err := c.Connection.Write(ctx, message)
	c.mu.Lock()
	defer c.mu.Unlock()
	if response, ok := message.(*jsonrpc.Response); ok {
		delete(c.unanswered, response.ID)
	}
	c.over = c.over || err != nil
	c.changed.Broadcast()
	return err
}

func (c *answeringConnection) Close() error {
	c.mu.Lock()
	c.over = true
	c.changed.Broadcast()
	c.mu.Unlock()
	return c.Connection.Close()
}
