package main

import (
	"strconv"
	"sync"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"
)

// The simulator answers every read in one piece. This cuts that answer into pages.
type pagingCollector struct {
	simulator.PropertyCollector
}

type remainder struct {
	objects  []types.ObjectContent
	pageSize int
}

// Outside the collector, which the simulator copies for each session.
var (
	remainders = map[string]remainder{}
	tokens     = 0
	lock       sync.Mutex
)

func addPaging(self types.ManagedObjectReference) {
	collector := &pagingCollector{}
	collector.Self = self
	simulator.Map.Put(collector)
}

func nextPage(rest remainder) types.RetrieveResult {
	if len(rest.objects) <= rest.pageSize {
		return types.RetrieveResult{Objects: rest.objects}
	}
	token := strconv.Itoa(tokens)
	tokens++
	remainders[token] = remainder{rest.objects[rest.pageSize:], rest.pageSize}
	return types.RetrieveResult{Token: token, Objects: rest.objects[:rest.pageSize]}
}

func (c *pagingCollector) RetrievePropertiesEx(ctx *simulator.Context, request *types.RetrievePropertiesEx) soap.HasFault {
	body := c.PropertyCollector.RetrievePropertiesEx(ctx, request).(*methods.RetrievePropertiesExBody)
	lock.Lock()
	defer lock.Unlock()
	if body.Res != nil && request.Options.MaxObjects > 0 {
		*body.Res.Returnval = nextPage(remainder{body.Res.Returnval.Objects, int(request.Options.MaxObjects)})
	}
	return body
}

func (c *pagingCollector) ContinueRetrievePropertiesEx(request *types.ContinueRetrievePropertiesEx) soap.HasFault {
	lock.Lock()
	defer lock.Unlock()
	rest, isKnown := remainders[request.Token]
	if !isKnown {
		return &methods.ContinueRetrievePropertiesExBody{Fault_: simulator.Fault("", &types.InvalidArgument{InvalidProperty: "token"})}
	}
	delete(remainders, request.Token)
	return &methods.ContinueRetrievePropertiesExBody{Res: &types.ContinueRetrievePropertiesExResponse{Returnval: nextPage(rest)}}
}
