# Prints the seconds that an R peer takes: jobs.R JOB INPUT PARAMETER BUDGET.
arguments <- commandArgs(trailingOnly = TRUE)
job <- arguments[1]
parameter <- as.numeric(arguments[3])
budget <- as.numeric(arguments[4])

not_installed <- 3
package <- if (startsWith(job, "lfdr.")) "LFDR.MLE" else sub(".adjusted", "", job)
if (!suppressMessages(require(package, character.only = TRUE, quietly = TRUE))) {
  quit(status = not_installed)
}
options(warn = -1)

# The least time of repeated calls, by the rule of the Rust side.
best <- function(work) {
  times <- c()
  while (sum(times) < budget || (length(times) < 5 && sum(times) < 10 * budget)) {
    start <- unclass(Sys.time())
    work()
    times <- c(times, unclass(Sys.time()) - start)
  }
  min(times)
}

x <- readBin(arguments[2], "double", file.size(arguments[2]) / 8, endian = "little")
p <- function() 2 * pt(-abs(x), parameter)
z <- function() -sign(x) * qnorm(pt(-abs(x), parameter))

seconds <- switch(job,
  fdrtool = min(
    best(function() fdrtool(z(), plot = FALSE, verbose = FALSE)),
    best(function() fdrtool(p(), "pvalue", plot = FALSE, verbose = FALSE))
  ),
  locfdr = best(function() locfdr(z(), nulltype = 0, plot = 0)),
  qvalue = best(function() qvalue(p())),
  ashr = best(function() ash(z(), 1, mixcompdist = "normal", outputlevel = "lfdr")),
  lfdr.mle = best(function() lfdr.mle(abs(x), df = parameter)),
  lfdr.mdl = best(function() lfdr.mdl(abs(x), df = parameter)),
  edgeR = {
    counts <- matrix(x, ncol = parameter, byrow = TRUE)
    design <- cbind(1, rep(1:0, each = parameter / 2))
    best(function() {
      all <- DGEList(counts)
      kept <- calcNormFactors(all[filterByExpr(all, design), , keep.lib.sizes = FALSE])
      topTable(eBayes(lmFit(voom(kept, design), design)), coef = 2, number = Inf)
    })
  },
  lmerTest = {
    visit <- seq_len(parameter) - 1
    sheet <- data.frame(group = visit %/% 60, subject = visit %/% 3, day = visit %% 3)
    test <- function(y) coef(summary(lmer(y ~ group * day + (1 | subject), cbind(sheet, y))))
    best(function() suppressMessages(apply(matrix(x, nrow = parameter), 2, test)))
  },
  limma.adjusted = ,
  limma = {
    cells <- matrix(x, ncol = parameter, byrow = TRUE)
    rownames(cells) <- paste0("gene", seq_len(nrow(cells)))
    design <- cbind(1, rep(1:0, each = parameter / 2))
    if (job == "limma.adjusted") design <- cbind(design, sin(outer(seq_len(parameter), 1:5)))
    best(function() topTable(eBayes(lmFit(cells, design)), coef = 2, number = Inf))
  }
)
cat("\n", seconds, "\n", sep = "")
