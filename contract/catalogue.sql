-- Everything that the snapshot records, as (object, definition, body). Any login can run this.
-- It is not a function in the database, because a drifted database could not be trusted with it.
-- Objects named embeddings* exist only where pgvector does, and are no part of the contract.
with ours as (
    select oid from pg_namespace where nspname in ('jarvis', 'api')
),

relation as (
    select class.oid, class.oid::regclass::text as name, class.relkind, class.relowner,
        class.relacl, class.relrowsecurity, class.relforcerowsecurity, class.reloptions
    from pg_class as class
    where class.relnamespace in (select oid from ours) and class.relkind not in ('i', 'I')
        and class.relname not like 'embeddings%'
),

routine as (
    select proc.*, proc.oid::regprocedure::text as name
    from pg_proc as proc
    where proc.pronamespace in (select oid from ours)
),

granted (object, owner, privileges) as (
    select 'schema ' || nspname, nspowner, nspacl from pg_namespace
    where oid in (select oid from ours)
    union all
    select name, relowner, relacl from relation
    union all
    select format('%s (%s)', relation.name, attname), relowner, attacl
    from relation inner join pg_attribute on attrelid = relation.oid
    union all
    select name, proowner, coalesce(proacl, acldefault('f', proowner)) from routine
    union all
    select format('new objects of type %s in %s', defaclobjtype, defaclnamespace::regnamespace),
        defaclrole, defaclacl
    from pg_default_acl where defaclnamespace in (select oid from ours)
),

our_role as (
    select * from pg_roles
    where rolname in (
        'jarvis_reader', 'jarvis_agent', 'jarvis_writer', 'jarvis_oauth', 'jarvis_authenticator')
)

select
    case relkind when 'v' then 'view ' when 'S' then 'sequence ' when 'c' then 'type '
        else 'table ' end || name,
    concat_ws(', ',
        case when relrowsecurity then 'row security' end,
        case when relforcerowsecurity then 'forced' end,
        case when relkind = 'v' then array_to_string(reloptions, ', ') end),
    case when relkind = 'v' then pg_get_viewdef(oid) end
from relation

union all
select format('column %s.%s', relation.name, attname),
    concat_ws(' ',
        format_type(atttypid, atttypmod),
        'collate ' || nullif(nullif(attcollation, 0)::regcollation::text, '"default"'),
        case when attnotnull then 'not null' end,
        case when attidentity <> '' then 'identity' end,
        case when attgenerated = '' then 'default ' else 'generated ' end
            || regexp_replace(pg_get_expr(adbin, adrelid), '\s+', ' ', 'g')),
    null
from relation
inner join pg_attribute on attrelid = relation.oid and attnum > 0 and not attisdropped
left join pg_attrdef on adrelid = attrelid and adnum = attnum
where relkind not in ('v', 'S')

union all
select 'domain ' || oid::regtype, format_type(typbasetype, typtypmod), null
from pg_type where typnamespace in (select oid from ours) and typtype = 'd'

union all
-- From Postgres 18 on, NOT NULL is listed here too; the columns have it already.
select format('constraint %s on %s', conname,
        case when conrelid = 0 then contypid::regtype::text else conrelid::regclass::text end),
    regexp_replace(pg_get_constraintdef(oid), '\s+', ' ', 'g'), null
from pg_constraint
where connamespace in (select oid from ours) and contype <> 'n'
    and (conrelid = 0 or conrelid in (select oid from relation))

union all
select 'index ' || indexrelid::regclass,
    concat(
        case when indisunique then 'unique ' end, case when not indisvalid then 'invalid ' end,
        substring(pg_get_indexdef(indexrelid) from ' ON (.*)')),
    null
from pg_index
where indrelid in (select oid from relation)
    and indexrelid not in (select conindid from pg_constraint where contype in ('p', 'u'))

union all
select format('trigger %s on %s', tgname, tgrelid::regclass),
    concat(
        case when tgenabled <> 'O' then format('enabled=%s ', tgenabled) end,
        substring(pg_get_triggerdef(oid) from 'TRIGGER \S+ (.*)')),
    null
from pg_trigger
where tgrelid in (select oid from relation) and not tgisinternal

union all
select format('rule %s on %s', rulename, ev_class::regclass), '', pg_get_ruledef(oid)
from pg_rewrite where ev_class in (select oid from relation) and rulename <> '_RETURN'

union all
select format('policy %s on %s.%s', policyname, schemaname, tablename),
    concat_ws(' ', lower(permissive), lower(cmd), 'to', array_to_string(roles, ', '),
        'using ' || regexp_replace(qual, '\s+', ' ', 'g'),
        'check ' || regexp_replace(with_check, '\s+', ' ', 'g')),
    null
from pg_policies where schemaname in ('jarvis', 'api') and tablename not like 'embeddings%'

union all
select 'function ' || name,
    concat_ws(' ',
        format('(%s)', pg_get_function_arguments(oid)),
        'returns ' || pg_get_function_result(oid),
        case provolatile when 'i' then 'immutable' when 's' then 'stable' else 'volatile' end,
        case when proisstrict then 'strict' end,
        case when proleakproof then 'leakproof' end,
        case proparallel when 's' then 'parallel safe' when 'r' then 'parallel restricted' end,
        'cost ' || nullif(procost, 100),
        case when proretset then 'rows ' || nullif(prorows, 1000) end,
        case when prosecdef then 'security definer' end,
        'set ' || array_to_string(proconfig, ' set ')),
    coalesce(pg_get_function_sqlbody(oid), prosrc)
from routine

union all
select 'comment on routine ' || name, '', description
from routine inner join pg_description on objoid = oid and classoid = 'pg_proc'::regclass

union all
select 'comment on view ' || name, '', description
from relation inner join pg_description on objoid = oid and classoid = 'pg_class'::regclass
where relkind = 'v' and objsubid = 0

union all
select format('comment on trigger %s on %s', tgname, tgrelid::regclass), '', description
from pg_trigger inner join pg_description on objoid = oid and classoid = 'pg_trigger'::regclass
where tgrelid in (select oid from relation)

union all
select format('grant on %s to %s', object,
        case when acl.grantee = 0 then 'public' else acl.grantee::regrole::text end),
    string_agg(
        lower(acl.privilege_type) || case when acl.is_grantable then ' with grant' else '' end,
        ', ' order by acl.privilege_type),
    null
from granted cross join lateral aclexplode(privileges) as acl
where acl.grantee <> owner
group by object, acl.grantee

union all
select 'role ' || rolname,
    concat_ws(', ',
        case when rolcanlogin then 'login' end,
        case when rolinherit then 'inherit' end,
        case when rolsuper then 'superuser' end,
        case when rolbypassrls then 'bypassrls' end,
        case when rolcreaterole then 'createrole' end,
        case when rolcreatedb then 'createdb' end,
        case when rolreplication then 'replication' end),
    null
from our_role

union
-- People's own logins may join our roles. Ours may join no other, and the public ones none of ours.
select format('role %s in %s', member::regrole, roleid::regrole), '', null
from pg_auth_members
where member in (select oid from our_role) or (
    roleid in (select oid from our_role) and member::regrole::text in ('anon', 'authenticated'))
