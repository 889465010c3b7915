package course;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.apache.hadoop.mapreduce.lib.output.PathOutputCommitter;
import org.apache.hadoop.mapreduce.lib.output.PathOutputCommitterFactory;

/**
 * Commits a finished task without asking the ApplicationMaster. A task usually asks a moment too early, and
 * then sleeps for a whole second.
 *
 * <p>The question is there to choose between rival attempts. Here the NameNode chooses: an attempt that has
 * run to its end renames its whole folder in one step, and only the first such rename can succeed.
 *
 * <p>It also cleans up only once. An ApplicationMaster exits five seconds after its job has ended, and then
 * aborts that job (MAPREDUCE-7351). By then `_temporary` may hold the finished tasks of the next one.
 */
public class PromptCommitter extends PathOutputCommitterFactory {
    @Override
    public PathOutputCommitter createOutputCommitter(Path output, TaskAttemptContext job) throws IOException {
        return new FileOutputCommitter(output, job) {
            private volatile boolean cleaned;

            @Override
            public void cleanupJob(JobContext ended) throws IOException {
                if (!cleaned) {
                    super.cleanupJob(ended);
                    cleaned = true;
                }
            }

            @Override
            public boolean needsTaskCommit(TaskAttemptContext task) throws IOException {
                return super.needsTaskCommit(task)
                        && !commit(getTaskAttemptPath(task), getCommittedTaskPath(task), task.getConfiguration());
            }
        };
    }

    /** The same for Hadoop's older Java API, which Streaming uses. */
    public static class ForOlderApi extends org.apache.hadoop.mapred.FileOutputCommitter {
        private volatile boolean cleaned;

        @Override
        public void commitJob(org.apache.hadoop.mapred.JobContext job) throws IOException {
            super.commitJob(job);
            cleaned = true;
        }

        @Override
        public void abortJob(org.apache.hadoop.mapred.JobContext job, int state) throws IOException {
            if (!cleaned) {
                super.abortJob(job, state);
                cleaned = true;
            }
        }

        @Override
        public boolean needsTaskCommit(org.apache.hadoop.mapred.TaskAttemptContext task) throws IOException {
            Path output = org.apache.hadoop.mapred.FileOutputFormat.getOutputPath(task.getJobConf());
            return super.needsTaskCommit(task) && !commit(
                    getTaskAttemptPath(task),
                    FileOutputCommitter.getCommittedTaskPath(task, output),
                    task.getConfiguration());
        }
    }

    /** False where one rename cannot do it, which leaves the commit to Hadoop. */
    private static boolean commit(Path attempt, Path committed, Configuration conf) throws IOException {
        FileSystem files = attempt.getFileSystem(conf);
        boolean movesFolders = conf.getInt(FileOutputCommitter.FILEOUTPUTCOMMITTER_ALGORITHM_VERSION, 2) == 1;
        if (!movesFolders || !(files instanceof DistributedFileSystem)) {
            return false;
        }
        try {
            ((DistributedFileSystem) files).rename(attempt, committed, Options.Rename.NONE);
        } catch (FileAlreadyExistsException rivalWasFirst) {
            files.delete(attempt, true);
        }
        return true;
    }
}
