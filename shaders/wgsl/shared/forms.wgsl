{#- The loops over a robot's parts, and the only place where the two kernel forms differ.

The table form gets a real loop, with bounds from the workgroup's tile. The unrolled form gets one copy of the loop's
body for each part, with the index and the node as literals, so that the driver keeps every array in registers. -#}

{%- macro repeat(name, first, end, table_first, table_end) -%}
{%- if unrolled -%}
{%- for index in range(first, end) %}
    { let {{ name }} = {{ index }}u; {{ caller() }} }
{%- endfor -%}
{%- else -%}
    for (var {{ name }} = {{ table_first }}; {{ name }} < {{ table_end }}; {{ name }}++) { {{ caller() }} }
{%- endif -%}
{%- endmacro -%}

{#- Defines `joint`. -#}
{%- macro each_joint() -%}
{%- set code = caller() -%}
{%- call repeat("joint", 0, unrolled and unrolled.bodies | length - 1, "0u", "tile.bodies - 1u") %}
    {{ code }}
{% endcall -%}
{%- endmacro -%}

{#- Defines `foot`. -#}
{%- macro each_foot() -%}
{%- set code = caller() -%}
{%- call repeat("foot", 0, feet, "0u", "tile.feet") %}{{ code }}{% endcall -%}
{%- endmacro -%}

{#- Defines `contact`, over the whole robot. -#}
{%- macro each_contact() -%}
{%- set code = caller() -%}
{%- call repeat("contact", 0, contacts, "0u", "tile.contacts") %}{{ code }}{% endcall -%}
{%- endmacro -%}

{#- Defines `contact` or `proxy`, as `part` says, over what `each_body` or `each_shape` handed to its caller. -#}
{%- macro each_of(owner, part) -%}
{%- set code = caller() -%}
{%- set first, end = "first_" ~ part, "end_" ~ part -%}
{%- call repeat(part, unrolled and owner[first], unrolled and owner[end], owner ~ "." ~ first, owner ~ "." ~ end) %}
    {{ code }}
{% endcall -%}
{%- endmacro -%}

{#- Defines `proxy`, and hands its caller what `each_earlier_proxy` needs. -#}
{%- macro each_proxy() -%}
{%- if unrolled -%}
{%- for index in range(proxies) %}
    { let proxy = {{ index }}u; {{ caller(index) }} }
{%- endfor -%}
{%- else -%}
    for (var proxy = 0u; proxy < tile.proxies; proxy++) { {{ caller(none) }} }
{%- endif -%}
{%- endmacro -%}

{#- Defines `earlier`, over the proxies before `proxy`. -#}
{%- macro each_earlier_proxy(later) -%}
{%- set code = caller() -%}
{%- call repeat("earlier", 0, later, "0u", "proxy") %}{{ code }}{% endcall -%}
{%- endmacro -%}

{#- Defines `body` and `node`, from the trunk outwards or from the leaves inwards. -#}
{%- macro each_body(inward=false) -%}
{%- if unrolled -%}
{%- for body in range(unrolled.bodies | length) -%}
{%- set index = unrolled.bodies | length - 1 - body if inward else body -%}
{%- set node = unrolled.bodies[index] %}
    {
        let body = {{ index }}u;
        let node = BodyNode({{ node.resumes }}u, {{ node.forks }}u, {{ node.first_shape }}u, {{ node.end_shape }}u,
            {{ node.first_contact }}u, {{ node.end_contact }}u, {{ node.first_proxy }}u, {{ node.end_proxy }}u);
        {{ caller(node) }}
    }
{%- endfor -%}
{%- else -%}
    for (var visited = 0u; visited < tile.bodies; visited++) {
        let body = {{ "tile.bodies - 1u - visited" if inward else "visited" }};
        let node = load_body_node(tile.bodies_at, body);
        {{ caller("node") }}
    }
{%- endif -%}
{%- endmacro -%}

{#- Defines `shape` and `shape_node`, over what `each_body` handed to its caller. -#}
{%- macro each_shape(owner) -%}
{%- if unrolled -%}
{%- for index in range(owner.first_shape, owner.end_shape) -%}
{%- set node = unrolled.shapes[index] %}
    {
        let shape = {{ index }}u;
        let shape_node = ShapeNode({{ node.kind }}u, {{ node.foot }}u,
            {{ node.first_contact }}u, {{ node.end_contact }}u);
        {{ caller(node) }}
    }
{%- endfor -%}
{%- else -%}
    for (var shape = node.first_shape; shape < node.end_shape; shape++) {
        let shape_node = load_shape_node(tile.shapes_at, shape);
        {{ caller("shape_node") }}
    }
{%- endif -%}
{%- endmacro -%}

{#- Runs its caller, with `level` defined, if `field` of a body's node names a fork level. Each level gets its own copy
in the table form too, which keeps the values saved at forks in registers. -#}
{%- macro at_fork(owner, field) -%}
{%- for level in range(capacity.fork_levels) -%}
{%- if not unrolled -%}
    if node.{{ field }} == {{ level }}u { let level = {{ level }}u; {{ caller() }} }
{%- elif owner[field] == level -%}
    { let level = {{ level }}u; {{ caller() }} }
{%- endif -%}
{%- endfor -%}
{%- endmacro -%}
