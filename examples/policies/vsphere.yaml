checks:
  - id: no-native-or-reserved-vlan
    on: distributed-port-group
    where: "!port_group.uplink"
    require: port_group.vlan_id != 1 && port_group.vlan_id < 3968

  - id: production-is-in-terraform
    on: virtual-machine
    where: vm.tags.exists(id, lookUp("tag", id).name == "production")
    require: vm.managed
    message: Production VMs must be made by Terraform

tests:
  - name: VLAN 1 is reported
    policy: no-native-or-reserved-vlan
    objects:
      - { name: web, vlan_id: 110 }
      - { name: legacy, vlan_id: 1 }
    expect: fail
    findings: [legacy]

  - name: only production needs Terraform
    policy: production-is-in-terraform
    objects:
      - { name: db-01, tags: [production] }
      - { name: db-02, tags: [production], managed: false }
      - { name: scratch, managed: false }
    related: { tag: [{ name: production }] }
    expect: fail
    findings: [db-02]
