<!-- A user who may read the store and nothing else. readonly = 2 lets a client choose its own query settings. -->
<clickhouse>
    <profiles>
        <analyst>
            <readonly>2</readonly>
            <allow_ddl>0</allow_ddl>
            <log_queries>0</log_queries>
        </analyst>
    </profiles>
    <users>
        <analyst>
            <password from_env="ANALYST_PASSWORD"/>
            <networks>
                <ip>::/0</ip>
            </networks>
            <profile>analyst</profile>
            <quota>default</quota>
            <default_database>minutestream</default_database>
            <grants>
                <query>GRANT SELECT ON minutestream.*</query>
            </grants>
        </analyst>
    </users>
</clickhouse>
