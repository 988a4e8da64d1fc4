-- The analysts' views. They hold no data, and are made again whenever this file changes.

CREATE OR REPLACE VIEW events AS
SELECT
    id, type, version, tenant, key, if(splitByChar('/', key)[2] = 'meeting', meetings[1], '') AS meeting_id,
    time, cause, correlation, actor, run, data, log, seq, ordinal
FROM commits
WHERE type NOT IN ('checkpoint', 'erased')
    AND (log, seq, _block_number) IN (SELECT log, seq, min(_block_number) FROM commits GROUP BY log, seq);

-- Lines that are stored but still wait for late speech or for their final wording are shown too, as not settled.
CREATE OR REPLACE VIEW utterances AS
SELECT
    tenant,
    meeting_id,
    line AS id,
    concat('utterance:', meeting_id, '/', line) AS evidence_id,
    JSONExtract(recorded, 'position', 'Nullable(UInt32)') AS position,
    JSONExtract(attributed, 'speaker', 'Nullable(String)') AS speaker,
    JSONExtractString(latest, 'text') AS text,
    JSONExtract(recorded, 'start', 'Nullable(Float64)') AS start,
    JSONExtract(recorded, 'end', 'Nullable(Float64)') AS end,
    if(settled, JSONExtract(recorded, 'lines', 'Array(String)'), [line]) AS lines,
    toBool(settled) AS settled,
    toBool(if(settled, JSONExtractBool(latest, 'provisional'), NOT JSONExtractBool(latest, 'final'))) AS provisional
FROM
(
    WITH (type != 'speech.received', JSONExtractBool(data, 'final'), seq, ordinal) AS rank
    SELECT
        tenant,
        meeting_id,
        line,
        max(type = 'utterance.recorded') AS settled,
        min((seq, ordinal)) AS arrived,
        argMax(data, rank) AS attributed,
        argMaxIf(data, rank, type != 'utterances.reattributed') AS latest,
        if(settled, anyIf(data, type = 'utterance.recorded'), latest) AS recorded
    FROM events
    ARRAY JOIN multiIf(
        type = 'utterances.reattributed',
        JSONExtract(data, 'utterances', 'Array(String)'),
        type = 'utterance.recorded',
        JSONExtract(data, 'lines', 'Array(String)'),
        [arrayStringConcat(arrayFilter(notEmpty, [JSONExtractString(data, 'source'), JSONExtractString(data, 'id')]), '.')]
    ) AS line
    WHERE type IN ('speech.received', 'utterance.recorded', 'utterance.revised', 'utterances.reattributed')
    GROUP BY tenant, meeting_id, line
    HAVING NOT settled OR line = JSONExtractString(recorded, 'id')
)
ORDER BY tenant, meeting_id, position, arrived;

CREATE OR REPLACE VIEW meetings AS
WITH
    (seq, ordinal) AS place,
    type = 'meeting.described' AS is_header,
    type = 'utterance.recorded' AS is_utterance,
    type IN ('speech.received', 'transcript.closed') AS opens_or_closes,
    JSONExtractString(data, 'id') AS item,
    -- An item stands if its last record is later than its last withdrawal.
    maxMapIf(map(item, JSONExtractUInt(data, 'revision')), type IN ('decision.recorded', 'action.recorded')) AS recorded,
    maxMapIf(map(item, JSONExtractUInt(data, 'revision')), type = 'item.withdrawn') AS withdrawn,
    arrayFilter(name -> recorded[name] > withdrawn[name], mapKeys(recorded)) AS standing
SELECT
    tenant,
    meeting_id,
    argMaxIf(JSONExtract(data, 'title', 'Nullable(String)'), place, is_header) AS title,
    toDate32OrNull(argMaxIf(JSONExtract(data, 'date', 'Nullable(String)'), place, is_header)) AS date,
    if(argMaxIf(type, place, opens_or_closes) = 'transcript.closed', 'ended', 'active') AS status,
    any(heard.names) AS speakers,
    maxIf(coalesce(JSONExtract(data, 'end', 'Nullable(Float64)'), JSONExtract(data, 'start', 'Nullable(Float64)')),
        is_utterance) AS seconds,
    countIf(is_utterance) AS utterances,
    toUInt64(uniqExactIf(item, type = 'topic.summarised') - countIf(type = 'item.withdrawn' AND item LIKE 'T%')) AS topics,
    toInt64(arrayCount(name -> name LIKE 'D%', standing)) AS decisions,
    toInt64(arrayCount(name -> name LIKE 'A%', standing)) AS actions,
    min(time) AS first_received,
    max(time) AS last_received,
    JSONExtract(argMaxIf(data, place, type = 'meeting.restricted'), 'readers', 'Array(String)') AS readers
FROM events
LEFT JOIN (
    SELECT tenant, meeting_id, arraySort(groupUniqArray(speaker)) AS names FROM utterances WHERE settled GROUP BY 1, 2
) AS heard USING (tenant, meeting_id)
WHERE meeting_id != '' AND run = ''
GROUP BY tenant, meeting_id
HAVING countIf(type = 'meeting.forgotten') = 0
ORDER BY tenant, meeting_id;

CREATE OR REPLACE VIEW active_meetings AS
SELECT * FROM meetings WHERE status = 'active';

CREATE OR REPLACE VIEW topics AS
SELECT
    tenant,
    meeting_id,
    JSONExtractString(summarised, 'id') AS id,
    JSONExtractString(summarised, 'title') AS title,
    JSONExtractString(summarised, 'summary') AS summary,
    JSONExtractString(summarised, 'first') AS first,
    JSONExtractString(summarised, 'last') AS last,
    coalesce(JSONExtract(summarised, 'first_position', 'Nullable(UInt32)'), JSONExtract(closed, 'first_position', 'UInt32'))
        AS first_position,
    coalesce(JSONExtract(summarised, 'last_position', 'Nullable(UInt32)'), JSONExtract(closed, 'last_position', 'UInt32'))
        AS last_position,
    JSONExtract(summarised, 'start', 'Nullable(Float64)') AS start,
    JSONExtract(summarised, 'end', 'Nullable(Float64)') AS end,
    JSONExtract(summarised, 'speakers', 'Array(String)') AS speakers,
    JSONExtract(summarised, 'entities', 'Array(String)') AS entities,
    JSONExtractString(summarised, 'sentiment') AS sentiment,
    if(closed != '' AND JSONExtract(closed, 'last_position', 'UInt32') = last_position, JSONExtractString(closed, 'reason'), 'writer')
        AS closed_by,
    JSONExtract(summarised, 'evidence', 'Array(String)') AS evidence,
    JSONExtract(summarised, 'worded_by', 'Nullable(String)') AS worded_by
FROM
(
    SELECT
        tenant,
        meeting_id,
        argMaxIf(data, (seq, ordinal), type = 'topic.closed') AS closed,
        argMaxIf(data, (seq, ordinal), type = 'topic.summarised') AS summarised
    FROM events
    WHERE type IN ('topic.closed', 'topic.summarised', 'item.withdrawn')
    GROUP BY tenant, meeting_id, JSONExtractString(data, 'id')
    HAVING summarised != '' AND countIf(type = 'item.withdrawn') = 0
)
ORDER BY tenant, meeting_id, first_position;

-- Each decision, task and question in its latest revision. Their own views read from here.
CREATE OR REPLACE VIEW latest_items AS
SELECT
    tenant,
    meeting_id,
    argMax(type, (seq, ordinal)) AS latest,
    JSONExtractString(data, 'id') AS item_id,
    argMax(data, (seq, ordinal)) AS item,
    JSONExtract(item, 'revision', 'UInt32') AS revision,
    JSONExtractString(item, 'text') AS text,
    JSONExtract(item, 'speaker', 'Nullable(String)') AS speaker,
    JSONExtract(item, 'start', 'Nullable(Float64)') AS start,
    JSONExtract(item, 'evidence', 'Array(String)') AS evidence,
    JSONExtract(item, 'edited', 'Array(String)') AS edited,
    JSONExtract(item, 'worded_by', 'Nullable(String)') AS worded_by
FROM events
WHERE type IN ('decision.recorded', 'action.recorded', 'question.recorded', 'item.withdrawn')
GROUP BY tenant, meeting_id, item_id
ORDER BY tenant, meeting_id, min((seq, ordinal));

CREATE OR REPLACE VIEW decisions AS
SELECT
    tenant, meeting_id, item_id AS id, revision, text,
    JSONExtractString(item, 'status') AS status,
    JSONExtract(item, 'replaced_by', 'Nullable(String)') AS replaced_by,
    speaker, start, evidence, edited, worded_by
FROM latest_items
WHERE latest = 'decision.recorded';

CREATE OR REPLACE VIEW actions AS
SELECT
    tenant, meeting_id, item_id AS id, revision, text,
    JSONExtract(item, 'owner', 'Nullable(String)') AS owner,
    toDate32OrNull(JSONExtractString(item, 'due')) AS due,
    JSONExtract(item, 'due_text', 'Nullable(String)') AS due_text,
    JSONExtractString(item, 'status') AS status,
    speaker, start, evidence, edited, worded_by
FROM latest_items
WHERE latest = 'action.recorded';

CREATE OR REPLACE VIEW questions AS
SELECT tenant, meeting_id, item_id AS id, revision, text, speaker, start, evidence, edited
FROM latest_items
WHERE latest = 'question.recorded';

CREATE OR REPLACE VIEW dead_letters AS
SELECT
    tenant,
    JSONExtractString(data, 'meeting') AS meeting_id,
    id,
    time,
    JSONExtractString(data, 'topic') AS topic,
    JSONExtractString(data, 'origin') AS origin,
    JSONExtractString(data, 'reason') AS reason,
    JSONExtract(data, 'size', 'UInt64') AS size,
    toBool(id IN (SELECT JSONExtractString(data, 'letter') FROM events WHERE type = 'letter.retried')) AS retried
FROM events
WHERE type = 'message.refused'
ORDER BY time, log, seq, ordinal;

-- A run serves a request, writes a topic up, or has a chat model reword one. These views join on tenant and run.
CREATE OR REPLACE VIEW model_calls AS
SELECT
    tenant, meeting_id, run, time,
    JSONExtractString(data, 'tier') AS tier,
    JSONExtractString(data, 'model') AS model,
    JSONExtractString(data, 'purpose') AS purpose,
    JSONExtractString(data, 'outcome') AS outcome,
    JSONExtract(data, 'reason', 'Nullable(String)') AS reason,
    JSONExtract(data, 'confidence', 'Nullable(Float64)') AS confidence,
    JSONExtract(data, 'seconds', 'Nullable(Float64)') AS seconds
FROM events
WHERE type = 'model.completed'
ORDER BY log, seq, ordinal;

CREATE OR REPLACE VIEW provider_usage AS
SELECT
    tenant, meeting_id, run, time,
    JSONExtractString(data, 'tier') AS tier,
    JSONExtractString(data, 'model') AS model,
    JSONExtract(data, 'estimated_prompt_tokens', 'Int64') AS estimated_prompt_tokens,
    JSONExtract(data, 'prompt_tokens', 'Nullable(Int64)') AS prompt_tokens,
    JSONExtract(data, 'completion_tokens', 'Nullable(Int64)') AS completion_tokens,
    JSONExtract(data, 'drafted_tokens', 'Nullable(Int64)') AS drafted_tokens,
    JSONExtract(data, 'accepted_drafts', 'Nullable(Int64)') AS accepted_drafts,
    JSONExtract(data, 'cost', 'Float64') AS cost
FROM events
WHERE type = 'provider.usage'
ORDER BY log, seq, ordinal;

CREATE OR REPLACE VIEW runs AS
WITH
    type = 'run.started' AS is_start,
    type = 'model.completed' AND JSONExtractString(data, 'purpose') NOT IN ('summary', 'critique') AS is_try,
    argMaxIf(data, (seq, ordinal), is_start OR type = 'run.finished') AS ending
SELECT
    tenant, meeting_id, run,
    minIf(time, is_start) AS started,
    argMin(actor, (seq, ordinal)) AS actor,
    anyIf(coalesce(JSONExtract(data, 'job', 'Nullable(String)'), JSONExtractString(data, 'kind')), is_start) AS kind,
    anyIf(JSONExtractString(data, 'subject'), is_start) AS subject,
    anyIf(JSONExtract(data, 'continues', 'Nullable(String)'), is_start) AS continues,
    countIf(is_start) AS attempts,
    coalesce(JSONExtract(ending, 'status', 'Nullable(String)'), 'running') AS status,
    JSONExtract(ending, 'reason', 'Nullable(String)') AS reason,
    anyIf(JSONExtract(data, 'tier', 'Nullable(String)'), is_try AND JSONExtractString(data, 'outcome') = 'accepted') AS tier,
    countIf(is_try AND JSONExtractString(data, 'outcome') != 'accepted') AS escalations,
    sumIf(JSONExtractFloat(data, 'cost'), type = 'provider.usage') AS cost,
    maxIf(JSONExtract(data, 'level', 'Nullable(String)'), type = 'run.classified') AS level
FROM events
WHERE run != ''
GROUP BY tenant, meeting_id, run
ORDER BY started, min((log, seq, ordinal));

CREATE OR REPLACE VIEW answers AS
SELECT
    tenant, meeting_id, run, time,
    JSONExtractString(data, 'question') AS question,
    JSONExtractString(data, 'status') AS status,
    JSONExtractString(data, 'answer') AS answer,
    JSONExtract(data, 'evidence', 'Array(String)') AS evidence,
    JSONExtractString(data, 'tier') AS tier,
    JSONExtract(data, 'degraded', 'Nullable(String)') AS degraded
FROM events
WHERE type = 'answer.given'
ORDER BY time;

CREATE OR REPLACE VIEW context_budgets AS
SELECT
    tenant, meeting_id, run,
    JSONExtractString(data, 'tier') AS tier,
    JSONExtractString(data, 'counter') AS counter,
    JSONExtract(data, 'is_exact', 'Bool') AS is_exact,
    JSONExtract(data, 'window', 'Int64') AS `window`,
    JSONExtract(data, 'budget', 'Int64') AS budget,
    JSONExtract(data, 'goal', 'Int64') AS goal,
    JSONExtract(data, 'offered', 'Int64') AS offered,
    JSONExtract(data, 'withheld', 'Map(String, Int64)') AS withheld
FROM events
WHERE type = 'context.measured'
ORDER BY log, seq, ordinal;

CREATE OR REPLACE VIEW context_packages AS
SELECT
    tenant, meeting_id, run,
    JSONExtractString(data, 'tier') AS tier,
    JSONExtractString(data, 'strategy') AS strategy,
    JSONExtract(data, 'tokens', 'Int64') AS tokens,
    JSONExtract(data, 'tokens_by_kind', 'Map(String, Int64)') AS tokens_by_kind,
    JSONExtract(data, 'messages', 'Array(Tuple(role String, content String))') AS messages
FROM events
WHERE type = 'context.selected'
ORDER BY log, seq, ordinal;

CREATE OR REPLACE VIEW context_entries AS
SELECT
    tenant, meeting_id, run,
    JSONExtractString(data, 'tier') AS tier,
    JSONExtractString(entry, 'id') AS candidate,
    JSONExtractString(entry, 'kind') AS kind,
    JSONExtract(entry, 'sources', 'Array(String)') AS sources,
    JSONExtractString(entry, 'found_by') AS found_by,
    JSONExtractFloat(entry, 'freshness') AS freshness,
    JSONExtractFloat(entry, 'score') AS score,
    JSONExtract(entry, 'tokens', 'Int64') AS tokens,
    JSONExtract(entry, 'dropped', 'Nullable(String)') AS dropped
FROM events
ARRAY JOIN JSONExtractArrayRaw(data, 'entries') AS entry
WHERE type = 'context.selected';

CREATE OR REPLACE VIEW compactions AS
SELECT
    tenant, meeting_id, run,
    JSONExtractString(data, 'strategy') AS strategy,
    JSONExtract(data, 'tokens_before', 'Int64') AS tokens_before,
    JSONExtract(data, 'tokens_after', 'Int64') AS tokens_after,
    JSONExtract(data, 'folded', 'Array(String)') AS folded,
    JSONExtractString(data, 'summary') AS summary,
    JSONExtract(data, 'degraded', 'Nullable(String)') AS degraded,
    JSONExtract(data, 'deadline_seconds', 'Nullable(Float64)') AS deadline_seconds
FROM events
WHERE type = 'context.compacted'
ORDER BY log, seq, ordinal;

CREATE OR REPLACE VIEW tool_traces AS
SELECT
    tenant, meeting_id, run,
    JSONExtractString(data, 'tier') AS tier,
    JSONExtract(data, 'is_valid', 'Bool') AS is_valid,
    JSONExtract(data, 'calls', 'Int64') AS calls,
    JSONExtract(data, 'unknown', 'Array(String)') AS unknown,
    JSONExtract(data, 'problems', 'Array(String)') AS problems
FROM events
WHERE type = 'context.validated'
ORDER BY log, seq, ordinal;

CREATE OR REPLACE VIEW checkpoints AS
SELECT
    tenant, meeting_id, run,
    JSONExtract(data, 'version', 'Int64') AS version,
    JSONExtractString(data, 'stage') AS stage,
    JSONExtractString(data, 'digest') AS digest,
    JSONExtractString(data, 'content') AS content
FROM events
WHERE type = 'checkpoint.saved'
ORDER BY log, seq, ordinal;

-- Memory, as someone who may read every meeting sees it. Its graph is subjects, and their edges to entities.
CREATE OR REPLACE VIEW subjects AS
SELECT
    tenant, subject_id AS id,
    JSONExtractString(latest, 'kind') AS kind,
    JSONExtractString(latest, 'text') AS text,
    JSONExtract(latest, 'meetings', 'Array(String)') AS meetings,
    JSONExtractArrayRaw(latest, 'facts') AS facts,
    JSONExtractArrayRaw(latest, 'tickets') AS tickets
FROM
(
    SELECT tenant, JSONExtractString(data, 'id') AS subject_id, argMax(data, (seq, ordinal)) AS latest
    FROM events
    WHERE type IN ('subject.recorded', 'subject.withdrawn')
    GROUP BY tenant, subject_id
    HAVING argMax(type, (seq, ordinal)) = 'subject.recorded'
);

CREATE OR REPLACE VIEW facts AS
SELECT
    tenant, subject_id, kind, text,
    JSONExtractString(fact, 'id') AS id,
    JSONExtractString(fact, 'attribute') AS attribute,
    JSONExtractString(fact, 'value') AS value,
    JSONExtract(fact, 'version', 'UInt32') AS version,
    JSONExtractString(fact, 'state') AS state,
    JSONExtractFloat(fact, 'confidence') AS confidence,
    toDate32OrNull(JSONExtractString(fact, 'valid_from')) AS valid_from,
    toDate32OrNull(JSONExtractString(fact, 'valid_until')) AS valid_until,
    toDate32OrNull(JSONExtractString(fact, 'last_confirmed')) AS last_confirmed,
    JSONExtract(fact, 'evidence', 'Array(String)') AS evidence
FROM (SELECT tenant, id AS subject_id, kind, text, arrayJoin(facts) AS fact FROM subjects)
ORDER BY tenant, subject_id, attribute, version;

CREATE OR REPLACE VIEW edges AS
SELECT tenant, subject_id, kind, text, if(attribute = 'owner', 'person', attribute) AS entity_kind, value AS entity
FROM facts
WHERE attribute IN ('owner', 'project', 'service') AND state IN ('current', 'disputed');

CREATE OR REPLACE VIEW change_tickets AS
SELECT
    tenant, subject_id, text,
    JSONExtractString(ticket, 'id') AS id,
    JSONExtractString(fact, 'attribute') AS attribute,
    JSONExtractString(ticket, 'status') AS status,
    JSONExtract(ticket, 'reviewer', 'Nullable(String)') AS reviewer,
    toDate32OrNull(JSONExtractString(ticket, 'date')) AS date,
    JSONExtractString(fact, 'value') AS old_value,
    JSONExtractString(ticket, 'value') AS new_value,
    JSONExtract(fact, 'evidence', 'Array(String)') AS old_evidence,
    JSONExtract(ticket, 'evidence', 'Array(String)') AS new_evidence
FROM
(
    SELECT
        tenant, id AS subject_id, text, ticket,
        arrayFirst(known -> JSONExtractString(known, 'id') = JSONExtractString(ticket, 'fact'), facts) AS fact
    FROM subjects ARRAY JOIN tickets AS ticket
)
ORDER BY tenant, date;

-- A row a tool call, as it stands. trace_id is its run.
CREATE OR REPLACE VIEW execution_traces AS
SELECT
    run AS trace_id,
    tenant,
    meeting_id,
    user_id,
    call_id,
    planned_at,
    started_at,
    if(status IN ('PENDING', 'RUNNING', 'FAILED_RETRYABLE'), NULL, updated_at) AS finished_at,
    JSONExtractString(latest, 'tool') AS tool,
    JSONExtractString(latest, 'arguments') AS arguments,
    JSONExtract(latest, 'summary', 'Nullable(String)') AS output_summary,
    toInt64(round(JSONExtractFloat(latest, 'seconds') * 1000)) AS latency_ms,
    greatest(JSONExtractInt(latest, 'attempts') - 1, 0) AS retries,
    JSONExtractString(latest, 'status') AS status,
    JSONExtract(latest, 'error_code', 'Nullable(String)') AS error_code,
    JSONExtract(latest, 'error', 'Nullable(String)') AS error,
    JSONExtractString(latest, 'compensation') AS compensation,
    JSONExtract(latest, 'reads_only', 'Bool') AS reads_only,
    JSONExtract(latest, 'key', 'Nullable(String)') AS idempotency_key,
    JSONExtract(latest, 'repeats', 'Nullable(String)') AS repeats,
    JSONExtractFloat(latest, 'cost') AS cost
FROM
(
    WITH parseDateTime64BestEffortOrZero(JSONExtractString(data, 'at'), 6, 'UTC') AS moment
    SELECT
        tenant, meeting_id, run,
        JSONExtractString(data, 'call') AS call_id,
        argMin(actor, (seq, ordinal)) AS user_id,
        argMax(data, (seq, ordinal)) AS latest,
        min(moment) AS planned_at,
        minIfOrNull(moment, JSONExtractString(data, 'status') = 'RUNNING') AS started_at,
        max(moment) AS updated_at
    FROM events
    WHERE type = 'call.recorded'
    GROUP BY tenant, meeting_id, run, call_id
)
ORDER BY planned_at, call_id;

-- A row a run, with what it was taken to mean, what it planned and what it used.
CREATE OR REPLACE VIEW execution_runs AS
SELECT
    run AS trace_id, run, tenant, meeting_id, user_id, started, kind, request, status, outcome,
    JSONExtract(resolved, 'candidates', 'Array(Tuple(intent String, confidence Float64))') AS intent_candidates,
    JSONExtract(resolved, 'intent', 'Nullable(String)') AS intent,
    JSONExtract(resolved, 'confidence', 'Nullable(Float64)') AS confidence,
    JSONExtract(resolved, 'clarification', 'Nullable(String)') AS clarification,
    JSONExtract(plan, 'planner', 'Nullable(String)') AS planner,
    JSONExtract(plan, 'nodes', 'Array(Tuple(call String, tool String, arguments String, after Array(String), layer Int64))') AS plan_nodes,
    arrayFlatten(arrayMap(node -> arrayMap(earlier -> (earlier, node.call), node.after), plan_nodes)) AS plan_edges,
    arrayMap(
        depth -> arrayMap(node -> node.call, arrayFilter(node -> node.layer = depth, plan_nodes)),
        arraySort(arrayDistinct(arrayMap(node -> node.layer, plan_nodes)))
    ) AS plan_layers,
    tokens_in, tokens_out, seconds, cpu_seconds, gpu_seconds, vector_bytes_read, graph_queries,
    model_cost + tool_cost AS cost,
    currency,
    data_class,
    personal_data,
    arrayConcat(unsettled, if(is_aborted OR status = 'running', [], unmade)) AS open_calls,
    confirmed_by
FROM
(
    WITH
        (seq, ordinal) AS place,
        type = 'run.started' AS is_start,
        type = 'provider.usage' AS is_usage,
        type = 'run.measured' AS is_measure,
        JSONExtractString(data, 'status') AS its_status
    SELECT
        tenant, meeting_id, run,
        argMin(actor, place) AS user_id,
        min(time) AS started,
        anyIf(coalesce(JSONExtract(data, 'job', 'Nullable(String)'), JSONExtractString(data, 'kind')), is_start) AS kind,
        coalesce(
            anyIf(JSONExtract(data, 'question', 'Nullable(String)'), type = 'diagnosis.requested'),
            anyIf(JSONExtractString(data, 'subject'), is_start)
        ) AS request,
        if(argMaxIf(type, place, is_start OR type = 'run.finished') = 'run.started', 'running',
            argMaxIf(its_status, (its_status != 'refused', seq, ordinal), type = 'run.finished')) AS status,
        argMaxIf(
            if(type = 'diagnosis.given', JSONExtractString(data, 'recovery'), its_status),
            (its_status != 'refused', seq, ordinal),
            type IN ('action.reported', 'answer.given', 'diagnosis.given')
        ) AS outcome,
        argMaxIf(data, place, type = 'intent.resolved') AS resolved,
        argMaxIf(data, place, type = 'plan.made') AS plan,
        countIf(type = 'saga.aborted') > 0 AS is_aborted,
        sumIf(coalesce(JSONExtract(data, 'prompt_tokens', 'Nullable(Int64)'), JSONExtractInt(data, 'estimated_prompt_tokens')),
            is_usage) AS tokens_in,
        sumIf(JSONExtractInt(data, 'completion_tokens'), is_usage) AS tokens_out,
        sumIf(JSONExtractFloat(data, 'cost'), is_usage) AS model_cost,
        sumIfOrNull(JSONExtractFloat(data, 'seconds'), is_measure) AS seconds,
        sumIfOrNull(JSONExtractFloat(data, 'cpu_seconds'), is_measure) AS cpu_seconds,
        sumIfOrNull(JSONExtractFloat(data, 'gpu_seconds'), is_measure) AS gpu_seconds,
        sumIfOrNull(JSONExtractInt(data, 'vector_bytes'), is_measure) AS vector_bytes_read,
        sumIfOrNull(JSONExtractInt(data, 'graph_queries'), is_measure) AS graph_queries,
        anyIf(JSONExtract(data, 'currency', 'Nullable(String)'), is_measure) AS currency,
        maxIf(JSONExtract(data, 'level', 'Nullable(String)'), type = 'run.classified') AS data_class,
        arraySort(arrayFilter(
            reason -> reason NOT IN ('restricted meeting', 'a note forbids external tiers'),
            groupUniqArrayArrayIf(JSONExtract(data, 'reasons', 'Array(String)'), type = 'run.classified')
        )) AS personal_data
    FROM events
    WHERE run != ''
    GROUP BY tenant, meeting_id, run
    HAVING countIf(is_start) > 0
) AS steps
LEFT JOIN
(
    SELECT
        tenant,
        trace_id AS run,
        sum(cost) AS tool_cost,
        arraySort(groupArrayIf(call_id, status IN ('RUNNING', 'UNKNOWN', 'COMPENSATING'))) AS unsettled,
        arraySort(groupArrayIf(call_id, status IN ('PENDING', 'FAILED_RETRYABLE') AND NOT reads_only)) AS unmade
    FROM execution_traces
    GROUP BY tenant, run
) AS calls USING (tenant, run)
LEFT JOIN
(
    SELECT tenant, JSONExtractString(data, 'planner') AS run, argMin(actor, time) AS confirmed_by
    FROM (SELECT tenant, data, actor, time FROM events WHERE type = 'plan.made' AND run IN (
        SELECT trace_id FROM execution_traces WHERE started_at IS NOT NULL OR repeats IS NOT NULL))
    GROUP BY tenant, run
) AS confirmations USING (tenant, run)
ORDER BY started;

CREATE OR REPLACE VIEW routes AS
SELECT
    tenant, meeting_id, run, time,
    JSONExtractString(data, 'policy') AS policy,
    JSONExtractString(data, 'route') AS route,
    JSONExtractFloat(data, 'probability') AS probability,
    JSONExtract(data, 'is_exploring', 'Bool') AS is_exploring,
    JSONExtractFloat(data, 'milliseconds') AS milliseconds,
    JSONExtract(data, 'alternatives', 'Array(Tuple(route String, score Float64, probability Float64))') AS alternatives,
    JSONExtract(data, 'candidates', 'Array(Tuple(
        id String, type String, title String, summary String, triggers Array(String), cost Float64, confidence Float64,
        success_rate Float64, freshness Float64, risk Float64, embedding String, tags Array(String), source String))'
    ) AS candidates
FROM events
WHERE type = 'route.chosen'
ORDER BY time;

-- A row a run: its reward by its own steps, or by its last feedback once there is any.
CREATE OR REPLACE VIEW rewards AS
SELECT
    tenant, judged_run AS run, route, policy,
    JSONExtract(latest, 'reward', 'success', 'Nullable(Bool)') AS success,
    JSONExtract(latest, 'reward', 'retrieval_hit', 'Bool') AS retrieval_hit,
    JSONExtractInt(latest, 'reward', 'tool_errors') AS tool_errors,
    JSONExtract(latest, 'reward', 'corrected', 'Bool') AS corrected,
    JSONExtractFloat(latest, 'reward', 'seconds') AS seconds,
    JSONExtractInt(latest, 'reward', 'context_tokens') AS context_tokens,
    JSONExtractInt(latest, 'reward', 'steps') AS steps,
    JSONExtractInt(latest, 'reward', 'retries') AS retries,
    JSONExtractFloat(latest, 'reward', 'total') AS total,
    JSONExtract(latest, 'right_route', 'Nullable(String)') AS right_route,
    JSONExtract(latest, 'correction', 'Nullable(String)') AS correction,
    JSONExtract(latest, 'credited', 'Array(String)') AS credited,
    JSONExtract(latest, 'blamed', 'Array(String)') AS blamed
FROM
(
    SELECT
        tenant, JSONExtractString(data, 'run') AS judged_run, min(time) AS started,
        anyIf(JSONExtractString(data, 'route'), type = 'route.chosen') AS route,
        anyIf(JSONExtractString(data, 'policy'), type = 'route.chosen') AS policy,
        argMaxIf(data, (type = 'run.judged', seq, ordinal), type != 'route.chosen') AS latest
    FROM events
    WHERE type IN ('route.chosen', 'reward.measured', 'run.judged')
    GROUP BY tenant, judged_run
    HAVING latest != ''
)
ORDER BY started;

CREATE OR REPLACE VIEW policy_changes AS
SELECT
    tenant, time, actor,
    replaceOne(type, 'policy.', '') AS change,
    JSONExtractString(data, 'policy') AS policy,
    JSONExtract(data, 'runs', 'Nullable(Int64)') AS runs,
    JSONExtract(data, 'share', 'Nullable(Float64)') AS share,
    JSONExtract(data, 'gain', 'Nullable(Float64)') AS gain
FROM events
WHERE startsWith(type, 'policy.')
ORDER BY tenant, seq, ordinal;
