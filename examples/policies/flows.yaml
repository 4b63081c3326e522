flows:
  - id: only-api-and-jump-reach-db
    from: any
    to: group:db
    service: any
    except:
      - { from: group:api, service: tcp/5432 }
      - { from: group:jump, service: tcp/22 }
      # NSX's own rules let DHCP and neighbour discovery through to every VM.
      - { service: [udp/67-68, udp/546-547, icmpv6] }
    expect: deny

tests:
  - name: the intended rules pass
    policy: only-api-and-jump-reach-db
    firewall: &shop
      vms: { api-01: 10.20.2.11, db-01: 10.20.3.11, jump-01: 10.20.9.11 }
      groups: { api: vm:api-01, db: vm:db-01, jump: vm:jump-01 }
      rules:
        - { name: api-to-db, action: allow, from: group:api, to: group:db, service: tcp/5432 }
        - { name: admin, action: allow, from: group:jump, service: tcp/22 }
      default: deny
    expect: pass

  - name: a rule for the whole network is caught
    policy: only-api-and-jump-reach-db
    firewall:
      <<: *shop
      rules:
        - { name: monitoring, action: allow, to: 10.20.0.0/16, service: udp/161 }
    expect: fail
    findings: [monitoring]
