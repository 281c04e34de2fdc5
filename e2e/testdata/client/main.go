// Command client creates a VM and deletes it, with a client that is generated from the console's OpenAPI document.
package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"os"
	"strconv"
	"time"
)

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	client := must(NewClientWithResponses(os.Getenv("CONSOLE_API"),
		WithRequestEditorFn(func(_ context.Context, r *http.Request) error {
			r.Header.Set("Authorization", "Bearer "+os.Getenv("DECORT_JWT"))
			return nil
		})))

	groups := must(client.UserResourceGroupsListWithResponse(ctx, &UserResourceGroupsListParams{Q: new("production")}))
	images := must(client.UserImagesListWithResponse(ctx, &UserImagesListParams{Q: new("Debian 12")}))
	wanted := UserVmsCreateJSONRequestBody{Name: "generated-01", Group: groups.JSON200.Items[0].Id,
		Image: &images.JSON200.Items[0].Id, Cpu: new(3), Ram: new(4096), Tags: &[]string{"made=generated"}}
	created := must(client.UserVmsCreateWithResponse(ctx, nil, wanted))
	id := must(strconv.Atoi(*await(ctx, client, created.JSON202, created.Body).ResourceId))
	vm := must(client.UserVmsGetWithResponse(ctx, id)).JSON200
	fmt.Printf("made %s with %d vCPUs and %d MB\n", vm.Name, vm.Cpus, vm.Ram)

	wanted.Name, wanted.Cpu = "generated-02", new(0)
	problem := must(client.UserVmsCreateWithResponse(ctx, nil, wanted)).ApplicationproblemJSONDefault
	fmt.Println("refused:", problem.Status, (*problem.Errors)[0].Field)

	deleted := must(client.UserVmsDeleteWithResponse(ctx, id, nil,
		UserVmsDeleteJSONRequestBody{Permanently: new(true), Confirm: &vm.Name}))
	fmt.Println("deleted", await(ctx, client, deleted.JSON202, deleted.Body).Subject)
}

// await returns the job once it has succeeded.
func await(ctx context.Context, client *ClientWithResponses, accepted *Accepted, reply []byte) *Job {
	if accepted == nil {
		log.Fatalf("no job was made: %s", reply)
	}
	for {
		read := must(client.JobsGetWithResponse(ctx, accepted.Id, &JobsGetParams{Wait: new("30s")}))
		switch job := read.JSON200; {
		case job == nil || job.EndedAt != nil && job.State != JobStateSucceeded:
			log.Fatalf("the job did not succeed: %s", read.Body)
		case job.State == JobStateSucceeded:
			return job
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
