<!-- By default the server logs every query with its parameters, and so would keep what `forget` erases. -->
<clickhouse>
    <logger>
        <level>information</level>
    </logger>
    <text_log remove="remove"/>
</clickhouse>
