"""Hadoop Streaming: any program that reads lines and prints lines can be a mapper or a reducer.

From a job to a plan:

    job           StreamingJob, which turns scripts into the options of `mapred streaming`
    scripts       how it gets a script to run, however that was saved
    command_line  `course simulate`, which takes those options as they are
    options       the options, parsed as Hadoop parses them
    shipping      side files and archives
    planning      from all of those to a plan for the simulator

Inside a task (start here):

    tasks         a map task and a reduce task, step by step
    formats       from lines to keys and values, and back
    sorting       partitioning, sorting and grouping
    key_fields    the same by part of a key
    aggregate     Hadoop's built-in reducer

Around a script:

    launch        its environment, and what becomes of its failure
    commands      how Hadoop reads a command
    pipe          the child process
    reporter      its stderr: counters and the log
    diagnosis     why it failed
    replay        and on which line of its input
"""
