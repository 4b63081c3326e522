// Serves VMware's vCenter simulator on a loopback port, prints its URL, and ends when standard input closes.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"reflect"

	"github.com/vmware/govmomi/simulator"
	_ "github.com/vmware/govmomi/vapi/simulator"
	"github.com/vmware/govmomi/vapi/tags"
	"github.com/vmware/govmomi/vim25/types"
)

func main() {
	load := flag.String("load", "", "a folder of saved objects, in place of a stock inventory")
	vms := flag.Int("vms", 2, "how many VMs the stock inventory has")
	paged := flag.Bool("paged", false, "honour maxObjects, as vCenter does")
	username := flag.String("username", "", "the only account")
	password := flag.String("password", "", "its password")
	flag.Parse()

	model := simulator.VPX()
	defer model.Remove()
	if *load != "" {
		must(model.Load(*load))
	} else {
		// VMs are made for each standalone host and each cluster, so one cluster and no such host gives the count.
		model.Host, model.Machine, model.Autostart = 0, *vms, false
		must(model.Create())
	}
	if *paged {
		addPaging(model.ServiceContent.PropertyCollector)
	}

	model.Service.Listen = &url.URL{Host: "127.0.0.1:0", User: url.UserPassword(*username, *password)}
	model.Service.RegisterEndpoints = true
	server := model.Service.NewServer()
	defer server.Close()
	if *load != "" {
		loadTags(model.Service.ServeMux, filepath.Join(*load, "tags.json"))
	}
	fmt.Printf("http://%s\n", server.URL.Host)
	_, _ = io.Copy(io.Discard, os.Stdin)
}

// The simulator's own API gives new tags random ids, so saved ones go straight into its tables.
func loadTags(mux *http.ServeMux, file string) {
	var saved struct {
		Categories []*tags.Category
		Tags       []*tags.Tag
		Attached   map[string][]struct{ Type, ID string }
	}
	text, err := os.ReadFile(file)
	must(err)
	must(json.Unmarshal(text, &saved))

	handler, _ := mux.Handler(&http.Request{Method: http.MethodGet, URL: &url.URL{Path: "/rest/"}})
	tables := reflect.ValueOf(handler).Elem()
	for _, category := range saved.Categories {
		tables.FieldByName("Category").SetMapIndex(reflect.ValueOf(category.ID), reflect.ValueOf(category))
	}
	associations := tables.FieldByName("Association")
	for _, tag := range saved.Tags {
		tables.FieldByName("Tag").SetMapIndex(reflect.ValueOf(tag.ID), reflect.ValueOf(tag))
		objects := reflect.MakeMap(associations.Type().Elem())
		for _, object := range saved.Attached[tag.ID] {
			reference := reflect.ValueOf(types.ManagedObjectReference{Type: object.Type, Value: object.ID})
			objects.SetMapIndex(reference.Convert(objects.Type().Key()), reflect.ValueOf(true))
		}
		associations.SetMapIndex(reflect.ValueOf(tag.ID), objects)
	}
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
