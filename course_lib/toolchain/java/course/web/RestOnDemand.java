package course.web;

import java.io.IOException;
import javax.servlet.GenericServlet;
import javax.servlet.Servlet;
import javax.servlet.ServletException;
import javax.servlet.ServletRequest;
import javax.servlet.ServletResponse;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.http.FilterContainer;
import org.apache.hadoop.http.FilterInitializer;
import org.apache.hadoop.http.HttpServer2;
import org.eclipse.jetty.servlet.ServletHolder;
import org.glassfish.jersey.servlet.ServletContainer;

/** Starts a web server's REST interface at its first request. Most ApplicationMasters never get one. */
public final class RestOnDemand extends FilterInitializer implements ServletHolder.WrapFunction {
    @Override
    public void initFilter(FilterContainer server, Configuration conf) {
        ((HttpServer2) server).getWebAppContext().addBean(this);
    }

    @Override
    public Servlet wrapServlet(Servlet servlet) {
        return servlet instanceof ServletContainer ? new Postponed(servlet) : servlet;
    }

    private static final class Postponed extends GenericServlet {
        private final Servlet rest;
        private boolean isStarted;

        Postponed(Servlet rest) {
            this.rest = rest;
        }

        @Override
        public void service(ServletRequest request, ServletResponse response)
                throws ServletException, IOException {
            synchronized (this) {
                if (!isStarted) rest.init(getServletConfig());
                isStarted = true;
            }
            rest.service(request, response);
        }
    }
}
