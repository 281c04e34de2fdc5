package: main
output: client.gen.go
generate:
  models: true
  client: true
compatibility:
  always-prefix-enum-values: true
output-options:
  # Without this list it generates the whole API.
  include-operation-ids: [user_resource_groups_list, user_images_list, user_vms_create, user_vms_get, user_vms_delete, jobs_get]
