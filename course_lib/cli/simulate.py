"""`course simulate`: the options of `mapred streaming`, on local files and with no Java."""

import sys

import click

lazy from course_lib.mapreduce.streaming.command_line import report, run_command


@click.command(context_settings={"ignore_unknown_options": True, "allow_extra_args": True})
@click.pass_context
def simulate(context: click.Context) -> None:
    """Run a Streaming job on local files, with no Java. Takes the options of `mapred streaming`.

    \b
    course simulate -files words.py,total.py -input books -output counts \\
        -mapper words.py -reducer total.py

    \b
    Generic options, which come first:
      -D NAME=VALUE   -conf FILE   -files A,B#ALIAS   -archives A.zip#ALIAS
    Streaming options:
      -input PATH   -output FOLDER   -mapper CMD   -combiner CMD   -reducer CMD
      -numReduceTasks N   -partitioner CLASS   -inputformat CLASS
      -cmdenv NAME=VALUE   -file FILE   -lazyOutput
    The simulator's own properties, which Hadoop passes over:
      -D simulator.seed=0   -D simulator.combiner.runs=1   -D simulator.timeout.s=3600
    """
    if not context.args or {"-help", "-info"} & set(context.args):
        print(context.get_help())
        sys.exit(0 if context.args else 2)
    click.echo(report(run_command(context.args)), err=True)
