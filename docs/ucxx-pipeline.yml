# Written by `ucxx-build pipeline`. To change it, change the settings and run that again.
# Include it under `stages:`. UCXX comes from the repository `ucxx`.

stages:
  - stage: UCXX_build
    dependsOn:
      - Static_check
    jobs:
      - job: conda_cpp_x86_64_cuda12_py311
        displayName: UCXX conda_cpp (x86_64_cuda12_py311)
        timeoutInMinutes: '75'
        pool:
          name: MLNX
          demands:
            - ucx_docker -equals yes
        container:
          image: registry.example.com/ucx/rapidsai-ci-conda:26.06
        workspace:
          clean: all
        steps:
          - checkout: ucxx
            path: ucxx
            fetchDepth: '0'
            fetchTags: 'true'
            retryCountOnTaskFailure: '3'
          - bash: |-
              exec ucxx-build conda_cpp --no-deps --arch x86_64 --runner inplace \
                --log-dir "$LOG_DIR"
            displayName: Build the libucxx conda packages
            workingDirectory: $(Agent.BuildDirectory)
            env:
              UCXX_DIR: $(Agent.BuildDirectory)/ucxx
              RAPIDS_CUDA_VERSION: 12.9.1
              RAPIDS_PY_VERSION: '3.11'
              RAPIDS_BLD_OUTPUT_DIR: $(Build.ArtifactStagingDirectory)
              LOG_DIR: $(Common.TestResultsDirectory)
              UCXX_BUILD_IMAGE: registry.example.com/ucx/rapidsai-ci-conda:26.06
          - task: PublishBuildArtifacts@1
            displayName: Publish ucxx-conda-cpp-x86_64_cuda12_py311
            inputs:
              PathtoPublish: $(Build.ArtifactStagingDirectory)
              ArtifactName: ucxx-conda-cpp-x86_64_cuda12_py311
          - task: PublishBuildArtifacts@1
            displayName: Publish the logs
            condition: always()
            inputs:
              PathtoPublish: $(Common.TestResultsDirectory)
              ArtifactName: ucxx-logs-conda_cpp-x86_64_cuda12_py311-$(System.JobAttempt)

      - job: conda_cpp_x86_64_cuda13_py311
        displayName: UCXX conda_cpp (x86_64_cuda13_py311)
        timeoutInMinutes: '75'
        pool:
          name: MLNX
          demands:
            - ucx_docker -equals yes
        container:
          image: registry.example.com/ucx/rapidsai-ci-conda:26.06
        workspace:
          clean: all
        steps:
          - checkout: ucxx
            path: ucxx
            fetchDepth: '0'
            fetchTags: 'true'
            retryCountOnTaskFailure: '3'
          - bash: |-
              exec ucxx-build conda_cpp --no-deps --arch x86_64 --runner inplace \
                --log-dir "$LOG_DIR"
            displayName: Build the libucxx conda packages
            workingDirectory: $(Agent.BuildDirectory)
            env:
              UCXX_DIR: $(Agent.BuildDirectory)/ucxx
              RAPIDS_CUDA_VERSION: 13.2.0
              RAPIDS_PY_VERSION: '3.11'
              RAPIDS_BLD_OUTPUT_DIR: $(Build.ArtifactStagingDirectory)
              LOG_DIR: $(Common.TestResultsDirectory)
              UCXX_BUILD_IMAGE: registry.example.com/ucx/rapidsai-ci-conda:26.06
          - task: PublishBuildArtifacts@1
            displayName: Publish ucxx-conda-cpp-x86_64_cuda13_py311
            inputs:
              PathtoPublish: $(Build.ArtifactStagingDirectory)
              ArtifactName: ucxx-conda-cpp-x86_64_cuda13_py311
          - task: PublishBuildArtifacts@1
            displayName: Publish the logs
            condition: always()
            inputs:
              PathtoPublish: $(Common.TestResultsDirectory)
              ArtifactName: ucxx-logs-conda_cpp-x86_64_cuda13_py311-$(System.JobAttempt)

      - job: conda_cpp_aarch64_cuda12_py311
        displayName: UCXX conda_cpp (aarch64_cuda12_py311)
        timeoutInMinutes: '75'
        pool:
          name: MLNX
          demands:
            - ucx_arm64
        container:
          image: registry.example.com/ucx/rapidsai-ci-conda:26.06
        workspace:
          clean: all
        steps:
          - checkout: ucxx
            path: ucxx
            fetchDepth: '0'
            fetchTags: 'true'
            retryCountOnTaskFailure: '3'
          - bash: |-
              exec ucxx-build conda_cpp --no-deps --arch aarch64 --runner inplace \
                --log-dir "$LOG_DIR"
            displayName: Build the libucxx conda packages
            workingDirectory: $(Agent.BuildDirectory)
            env:
              UCXX_DIR: $(Agent.BuildDirectory)/ucxx
              RAPIDS_CUDA_VERSION: 12.9.1
              RAPIDS_PY_VERSION: '3.11'
              RAPIDS_BLD_OUTPUT_DIR: $(Build.ArtifactStagingDirectory)
              LOG_DIR: $(Common.TestResultsDirectory)
              UCXX_BUILD_IMAGE: registry.example.com/ucx/rapidsai-ci-conda:26.06
          - task: PublishBuildArtifacts@1
            displayName: Publish ucxx-conda-cpp-aarch64_cuda12_py311
            inputs:
              PathtoPublish: $(Build.ArtifactStagingDirectory)
              ArtifactName: ucxx-conda-cpp-aarch64_cuda12_py311
          - task: PublishBuildArtifacts@1
            displayName: Publish the logs
            condition: always()
            inputs:
              PathtoPublish: $(Common.TestResultsDirectory)
              ArtifactName: ucxx-logs-conda_cpp-aarch64_cuda12_py311-$(System.JobAttempt)

      - job: conda_cpp_aarch64_cuda13_py311
        displayName: UCXX conda_cpp (aarch64_cuda13_py311)
        timeoutInMinutes: '75'
        pool:
          name: MLNX
          demands:
            - ucx_arm64
        container:
          image: registry.example.com/ucx/rapidsai-ci-conda:26.06
        workspace:
          clean: all
        steps:
          - checkout: ucxx
            path: ucxx
            fetchDepth: '0'
            fetchTags: 'true'
            retryCountOnTaskFailure: '3'
          - bash: |-
              exec ucxx-build conda_cpp --no-deps --arch aarch64 --runner inplace \
                --log-dir "$LOG_DIR"
            displayName: Build the libucxx conda packages
            workingDirectory: $(Agent.BuildDirectory)
            env:
              UCXX_DIR: $(Agent.BuildDirectory)/ucxx
              RAPIDS_CUDA_VERSION: 13.2.0
              RAPIDS_PY_VERSION: '3.11'
              RAPIDS_BLD_OUTPUT_DIR: $(Build.ArtifactStagingDirectory)
              LOG_DIR: $(Common.TestResultsDirectory)
              UCXX_BUILD_IMAGE: registry.example.com/ucx/rapidsai-ci-conda:26.06
          - task: PublishBuildArtifacts@1
            displayName: Publish ucxx-conda-cpp-aarch64_cuda13_py311
            inputs:
              PathtoPublish: $(Build.ArtifactStagingDirectory)
              ArtifactName: ucxx-conda-cpp-aarch64_cuda13_py311
          - task: PublishBuildArtifacts@1
            displayName: Publish the logs
            condition: always()
            inputs:
              PathtoPublish: $(Common.TestResultsDirectory)
              ArtifactName: ucxx-logs-conda_cpp-aarch64_cuda13_py311-$(System.JobAttempt)

      - job: conda_python_x86_64_cuda12_py311
        displayName: UCXX conda_python (x86_64_cuda12_py311)
        dependsOn:
          - conda_cpp_x86_64_cuda12_py311
        timeoutInMinutes: '75'
        pool:
          name: MLNX
          demands:
            - ucx_docker -equals yes
        container:
          image: registry.example.com/ucx/rapidsai-ci-conda:26.06
        workspace:
          clean: all
        steps:
          - checkout: ucxx
            path: ucxx
            fetchDepth: '0'
            fetchTags: 'true'
            retryCountOnTaskFailure: '3'
          - task: DownloadBuildArtifacts@1
            displayName: Fetch ucxx-conda-cpp-x86_64_cuda12_py311
            inputs:
              buildType: current
              downloadType: single
              artifactName: ucxx-conda-cpp-x86_64_cuda12_py311
              downloadPath: $(Agent.BuildDirectory)/inputs
          - bash: |-
              exec ucxx-build conda_python --no-deps --arch x86_64 --runner inplace \
                --log-dir "$LOG_DIR"
            displayName: Build the ucxx and distributed-ucxx conda packages
            workingDirectory: $(Agent.BuildDirectory)
            env:
              UCXX_DIR: $(Agent.BuildDirectory)/ucxx
              RAPIDS_CUDA_VERSION: 12.9.1
              RAPIDS_PY_VERSION: '3.11'
              RAPIDS_BLD_OUTPUT_DIR: $(Build.ArtifactStagingDirectory)
              LOG_DIR: $(Common.TestResultsDirectory)
              WHEEL_INPUT_DIR: $(Agent.BuildDirectory)/inputs
              UCXX_BUILD_IMAGE: registry.example.com/ucx/rapidsai-ci-conda:26.06
          - task: PublishBuildArtifacts@1
            displayName: Publish ucxx-conda-python-x86_64_cuda12_py311
            inputs:
              PathtoPublish: $(Build.ArtifactStagingDirectory)
              ArtifactName: ucxx-conda-python-x86_64_cuda12_py311
          - task: PublishBuildArtifacts@1
            displayName: Publish the logs
            condition: always()
            inputs:
              PathtoPublish: $(Common.TestResultsDirectory)
              ArtifactName: ucxx-logs-conda_python-x86_64_cuda12_py311-$(System.JobAttempt)

      - job: conda_python_x86_64_cuda13_py311
        displayName: UCXX conda_python (x86_64_cuda13_py311)
        dependsOn:
          - conda_cpp_x86_64_cuda13_py311
        timeoutInMinutes: '75'
        pool:
          name: MLNX
          demands:
            - ucx_docker -equals yes
        container:
          image: registry.example.com/ucx/rapidsai-ci-conda:26.06
        workspace:
          clean: all
        steps:
          - checkout: ucxx
            path: ucxx
            fetchDepth: '0'
            fetchTags: 'true'
            retryCountOnTaskFailure: '3'
          - task: DownloadBuildArtifacts@1
            displayName: Fetch ucxx-conda-cpp-x86_64_cuda13_py311
            inputs:
              buildType: current
              downloadType: single
              artifactName: ucxx-conda-cpp-x86_64_cuda13_py311
              downloadPath: $(Agent.BuildDirectory)/inputs
          - bash: |-
              exec ucxx-build conda_python --no-deps --arch x86_64 --runner inplace \
                --log-dir "$LOG_DIR"
            displayName: Build the ucxx and distributed-ucxx conda packages
            workingDirectory: $(Agent.BuildDirectory)
            env:
              UCXX_DIR: $(Agent.BuildDirectory)/ucxx
              RAPIDS_CUDA_VERSION: 13.2.0
              RAPIDS_PY_VERSION: '3.11'
              RAPIDS_BLD_OUTPUT_DIR: $(Build.ArtifactStagingDirectory)
              LOG_DIR: $(Common.TestResultsDirectory)
              WHEEL_INPUT_DIR: $(Agent.BuildDirectory)/inputs
              UCXX_BUILD_IMAGE: registry.example.com/ucx/rapidsai-ci-conda:26.06
          - task: PublishBuildArtifacts@1
            displayName: Publish ucxx-conda-python-x86_64_cuda13_py311
            inputs:
              PathtoPublish: $(Build.ArtifactStagingDirectory)
              ArtifactName: ucxx-conda-python-x86_64_cuda13_py311
          - task: PublishBuildArtifacts@1
            displayName: Publish the logs
            condition: always()
            inputs:
              PathtoPublish: $(Common.TestResultsDirectory)
              ArtifactName: ucxx-logs-conda_python-x86_64_cuda13_py311-$(System.JobAttempt)

      - job: conda_python_aarch64_cuda12_py311
        displayName: UCXX conda_python (aarch64_cuda12_py311)
        dependsOn:
          - conda_cpp_aarch64_cuda12_py311
        timeoutInMinutes: '75'
        pool:
          name: MLNX
          demands:
            - ucx_arm64
        container:
          image: registry.example.com/ucx/rapidsai-ci-conda:26.06
        workspace:
          clean: all
        steps:
          - checkout: ucxx
            path: ucxx
            fetchDepth: '0'
            fetchTags: 'true'
            retryCountOnTaskFailure: '3'
          - task: DownloadBuildArtifacts@1
            displayName: Fetch ucxx-conda-cpp-aarch64_cuda12_py311
            inputs:
              buildType: current
              downloadType: single
              artifactName: ucxx-conda-cpp-aarch64_cuda12_py311
              downloadPath: $(Agent.BuildDirectory)/inputs
          - bash: |-
              exec ucxx-build conda_python --no-deps --arch aarch64 --runner inplace \
                --log-dir "$LOG_DIR"
            displayName: Build the ucxx and distributed-ucxx conda packages
            workingDirectory: $(Agent.BuildDirectory)
            env:
              UCXX_DIR: $(Agent.BuildDirectory)/ucxx
              RAPIDS_CUDA_VERSION: 12.9.1
              RAPIDS_PY_VERSION: '3.11'
              RAPIDS_BLD_OUTPUT_DIR: $(Build.ArtifactStagingDirectory)
              LOG_DIR: $(Common.TestResultsDirectory)
              WHEEL_INPUT_DIR: $(Agent.BuildDirectory)/inputs
              UCXX_BUILD_IMAGE: registry.example.com/ucx/rapidsai-ci-conda:26.06
          - task: PublishBuildArtifacts@1
            displayName: Publish ucxx-conda-python-aarch64_cuda12_py311
            inputs:
              PathtoPublish: $(Build.ArtifactStagingDirectory)
              ArtifactName: ucxx-conda-python-aarch64_cuda12_py311
          - task: PublishBuildArtifacts@1
            displayName: Publish the logs
            condition: always()
            inputs:
              PathtoPublish: $(Common.TestResultsDirectory)
              ArtifactName: ucxx-logs-conda_python-aarch64_cuda12_py311-$(System.JobAttempt)

      - job: conda_python_aarch64_cuda13_py311
        displayName: UCXX conda_python (aarch64_cuda13_py311)
        dependsOn:
          - conda_cpp_aarch64_cuda13_py311
        timeoutInMinutes: '75'
        pool:
          name: MLNX
          demands:
            - ucx_arm64
        container:
          image: registry.example.com/ucx/rapidsai-ci-conda:26.06
        workspace:
          clean: all
        steps:
          - checkout: ucxx
            path: ucxx
            fetchDepth: '0'
            fetchTags: 'true'
            retryCountOnTaskFailure: '3'
          - task: DownloadBuildArtifacts@1
            displayName: Fetch ucxx-conda-cpp-aarch64_cuda13_py311
            inputs:
              buildType: current
              downloadType: single
              artifactName: ucxx-conda-cpp-aarch64_cuda13_py311
              downloadPath: $(Agent.BuildDirectory)/inputs
          - bash: |-
              exec ucxx-build conda_python --no-deps --arch aarch64 --runner inplace \
                --log-dir "$LOG_DIR"
            displayName: Build the ucxx and distributed-ucxx conda packages
            workingDirectory: $(Agent.BuildDirectory)
            env:
              UCXX_DIR: $(Agent.BuildDirectory)/ucxx
              RAPIDS_CUDA_VERSION: 13.2.0
              RAPIDS_PY_VERSION: '3.11'
              RAPIDS_BLD_OUTPUT_DIR: $(Build.ArtifactStagingDirectory)
              LOG_DIR: $(Common.TestResultsDirectory)
              WHEEL_INPUT_DIR: $(Agent.BuildDirectory)/inputs
              UCXX_BUILD_IMAGE: registry.example.com/ucx/rapidsai-ci-conda:26.06
          - task: PublishBuildArtifacts@1
            displayName: Publish ucxx-conda-python-aarch64_cuda13_py311
            inputs:
              PathtoPublish: $(Build.ArtifactStagingDirectory)
              ArtifactName: ucxx-conda-python-aarch64_cuda13_py311
          - task: PublishBuildArtifacts@1
            displayName: Publish the logs
            condition: always()
            inputs:
              PathtoPublish: $(Common.TestResultsDirectory)
              ArtifactName: ucxx-logs-conda_python-aarch64_cuda13_py311-$(System.JobAttempt)

      - job: wheel_libucxx_x86_64_cuda12_py311
        displayName: UCXX wheel_libucxx (x86_64_cuda12_py311)
        timeoutInMinutes: '75'
        pool:
          name: MLNX
          demands:
            - ucx_docker -equals yes
        container:
          image: registry.example.com/ucx/rapidsai-ci-wheel:26.06-cuda12.9.1-py3.11
        workspace:
          clean: all
        steps:
          - checkout: ucxx
            path: ucxx
            fetchDepth: '0'
            fetchTags: 'true'
            retryCountOnTaskFailure: '3'
          - bash: |-
              exec ucxx-build wheel_libucxx --no-deps --arch x86_64 --runner inplace \
                --log-dir "$LOG_DIR"
            displayName: Build the libucxx wheel
            workingDirectory: $(Agent.BuildDirectory)
            env:
              UCXX_DIR: $(Agent.BuildDirectory)/ucxx
              RAPIDS_CUDA_VERSION: 12.9.1
              RAPIDS_PY_VERSION: '3.11'
              RAPIDS_BLD_OUTPUT_DIR: $(Build.ArtifactStagingDirectory)
              LOG_DIR: $(Common.TestResultsDirectory)
              UCXX_BUILD_IMAGE: registry.example.com/ucx/rapidsai-ci-wheel:26.06-cuda12.9.1-py3.11
          - task: PublishBuildArtifacts@1
            displayName: Publish ucxx-wheel-libucxx-x86_64_cuda12_py311
            inputs:
              PathtoPublish: $(Build.ArtifactStagingDirectory)
              ArtifactName: ucxx-wheel-libucxx-x86_64_cuda12_py311
          - task: PublishBuildArtifacts@1
            displayName: Publish the logs
            condition: always()
            inputs:
              PathtoPublish: $(Common.TestResultsDirectory)
              ArtifactName: ucxx-logs-wheel_libucxx-x86_64_cuda12_py311-$(System.JobAttempt)

      - job: wheel_libucxx_x86_64_cuda13_py311
        displayName: UCXX wheel_libucxx (x86_64_cuda13_py311)
        timeoutInMinutes: '75'
        pool:
          name: MLNX
          demands:
            - ucx_docker -equals yes
        container:
          image: registry.example.com/ucx/rapidsai-ci-wheel:26.06-cuda13.0.2-py3.11
        workspace:
          clean: all
        steps:
          - checkout: ucxx
            path: ucxx
            fetchDepth: '0'
            fetchTags: 'true'
            retryCountOnTaskFailure: '3'
          - bash: |-
              exec ucxx-build wheel_libucxx --no-deps --arch x86_64 --runner inplace \
                --log-dir "$LOG_DIR"
            displayName: Build the libucxx wheel
            workingDirectory: $(Agent.BuildDirectory)
            env:
              UCXX_DIR: $(Agent.BuildDirectory)/ucxx
              RAPIDS_CUDA_VERSION: 13.0.2
              RAPIDS_PY_VERSION: '3.11'
              RAPIDS_BLD_OUTPUT_DIR: $(Build.ArtifactStagingDirectory)
              LOG_DIR: $(Common.TestResultsDirectory)
              UCXX_BUILD_IMAGE: registry.example.com/ucx/rapidsai-ci-wheel:26.06-cuda13.0.2-py3.11
          - task: PublishBuildArtifacts@1
            displayName: Publish ucxx-wheel-libucxx-x86_64_cuda13_py311
            inputs:
              PathtoPublish: $(Build.ArtifactStagingDirectory)
              ArtifactName: ucxx-wheel-libucxx-x86_64_cuda13_py311
          - task: PublishBuildArtifacts@1
            displayName: Publish the logs
            condition: always()
            inputs:
              PathtoPublish: $(Common.TestResultsDirectory)
              ArtifactName: ucxx-logs-wheel_libucxx-x86_64_cuda13_py311-$(System.JobAttempt)

      - job: wheel_libucxx_aarch64_cuda12_py311
        displayName: UCXX wheel_libucxx (aarch64_cuda12_py311)
        timeoutInMinutes: '75'
        pool:
          name: MLNX
          demands:
            - ucx_arm64
        container:
          image: registry.example.com/ucx/rapidsai-ci-wheel:26.06-cuda12.9.1-py3.11
        workspace:
          clean: all
        steps:
          - checkout: ucxx
            path: ucxx
            fetchDepth: '0'
            fetchTags: 'true'
            retryCountOnTaskFailure: '3'
          - bash: |-
              exec ucxx-build wheel_libucxx --no-deps --arch aarch64 --runner inplace \
                --log-dir "$LOG_DIR"
            displayName: Build the libucxx wheel
            workingDirectory: $(Agent.BuildDirectory)
            env:
              UCXX_DIR: $(Agent.BuildDirectory)/ucxx
              RAPIDS_CUDA_VERSION: 12.9.1
              RAPIDS_PY_VERSION: '3.11'
              RAPIDS_BLD_OUTPUT_DIR: $(Build.ArtifactStagingDirectory)
              LOG_DIR: $(Common.TestResultsDirectory)
              UCXX_BUILD_IMAGE: registry.example.com/ucx/rapidsai-ci-wheel:26.06-cuda12.9.1-py3.11
          - task: PublishBuildArtifacts@1
            displayName: Publish ucxx-wheel-libucxx-aarch64_cuda12_py311
            inputs:
              PathtoPublish: $(Build.ArtifactStagingDirectory)
              ArtifactName: ucxx-wheel-libucxx-aarch64_cuda12_py311
          - task: PublishBuildArtifacts@1
            displayName: Publish the logs
            condition: always()
            inputs:
              PathtoPublish: $(Common.TestResultsDirectory)
              ArtifactName: ucxx-logs-wheel_libucxx-aarch64_cuda12_py311-$(System.JobAttempt)

      - job: wheel_libucxx_aarch64_cuda13_py311
        displayName: UCXX wheel_libucxx (aarch64_cuda13_py311)
        timeoutInMinutes: '75'
        pool:
          name: MLNX
          demands:
            - ucx_arm64
        container:
          image: registry.example.com/ucx/rapidsai-ci-wheel:26.06-cuda13.0.2-py3.11
        workspace:
          clean: all
        steps:
          - checkout: ucxx
            path: ucxx
            fetchDepth: '0'
            fetchTags: 'true'
            retryCountOnTaskFailure: '3'
          - bash: |-
              exec ucxx-build wheel_libucxx --no-deps --arch aarch64 --runner inplace \
                --log-dir "$LOG_DIR"
            displayName: Build the libucxx wheel
            workingDirectory: $(Agent.BuildDirectory)
            env:
              UCXX_DIR: $(Agent.BuildDirectory)/ucxx
              RAPIDS_CUDA_VERSION: 13.0.2
              RAPIDS_PY_VERSION: '3.11'
              RAPIDS_BLD_OUTPUT_DIR: $(Build.ArtifactStagingDirectory)
              LOG_DIR: $(Common.TestResultsDirectory)
              UCXX_BUILD_IMAGE: registry.example.com/ucx/rapidsai-ci-wheel:26.06-cuda13.0.2-py3.11
          - task: PublishBuildArtifacts@1
            displayName: Publish ucxx-wheel-libucxx-aarch64_cuda13_py311
            inputs:
              PathtoPublish: $(Build.ArtifactStagingDirectory)
              ArtifactName: ucxx-wheel-libucxx-aarch64_cuda13_py311
          - task: PublishBuildArtifacts@1
            displayName: Publish the logs
            condition: always()
            inputs:
              PathtoPublish: $(Common.TestResultsDirectory)
              ArtifactName: ucxx-logs-wheel_libucxx-aarch64_cuda13_py311-$(System.JobAttempt)

      - job: wheel_ucxx_x86_64_cuda12_py311
        displayName: UCXX wheel_ucxx (x86_64_cuda12_py311)
        dependsOn:
          - wheel_libucxx_x86_64_cuda12_py311
        timeoutInMinutes: '75'
        pool:
          name: MLNX
          demands:
            - ucx_docker -equals yes
        container:
          image: registry.example.com/ucx/rapidsai-ci-wheel:26.06-cuda12.9.1-py3.11
        workspace:
          clean: all
        steps:
          - checkout: ucxx
            path: ucxx
            fetchDepth: '0'
            fetchTags: 'true'
            retryCountOnTaskFailure: '3'
          - task: DownloadBuildArtifacts@1
            displayName: Fetch ucxx-wheel-libucxx-x86_64_cuda12_py311
            inputs:
              buildType: current
              downloadType: single
              artifactName: ucxx-wheel-libucxx-x86_64_cuda12_py311
              downloadPath: $(Agent.BuildDirectory)/inputs
          - bash: |-
              exec ucxx-build wheel_ucxx --no-deps --arch x86_64 --runner inplace \
                --log-dir "$LOG_DIR"
            displayName: Build the ucxx wheel
            workingDirectory: $(Agent.BuildDirectory)
            env:
              UCXX_DIR: $(Agent.BuildDirectory)/ucxx
              RAPIDS_CUDA_VERSION: 12.9.1
              RAPIDS_PY_VERSION: '3.11'
              RAPIDS_BLD_OUTPUT_DIR: $(Build.ArtifactStagingDirectory)
              LOG_DIR: $(Common.TestResultsDirectory)
              WHEEL_INPUT_DIR: $(Agent.BuildDirectory)/inputs
              UCXX_BUILD_IMAGE: registry.example.com/ucx/rapidsai-ci-wheel:26.06-cuda12.9.1-py3.11
          - task: PublishBuildArtifacts@1
            displayName: Publish ucxx-wheel-ucxx-x86_64_cuda12_py311
            inputs:
              PathtoPublish: $(Build.ArtifactStagingDirectory)
              ArtifactName: ucxx-wheel-ucxx-x86_64_cuda12_py311
          - task: PublishBuildArtifacts@1
            displayName: Publish the logs
            condition: always()
            inputs:
              PathtoPublish: $(Common.TestResultsDirectory)
              ArtifactName: ucxx-logs-wheel_ucxx-x86_64_cuda12_py311-$(System.JobAttempt)

      - job: wheel_ucxx_x86_64_cuda13_py311
        displayName: UCXX wheel_ucxx (x86_64_cuda13_py311)
        dependsOn:
          - wheel_libucxx_x86_64_cuda13_py311
        timeoutInMinutes: '75'
        pool:
          name: MLNX
          demands:
            - ucx_docker -equals yes
        container:
          image: registry.example.com/ucx/rapidsai-ci-wheel:26.06-cuda13.0.2-py3.11
        workspace:
          clean: all
        steps:
          - checkout: ucxx
            path: ucxx
            fetchDepth: '0'
            fetchTags: 'true'
            retryCountOnTaskFailure: '3'
          - task: DownloadBuildArtifacts@1
            displayName: Fetch ucxx-wheel-libucxx-x86_64_cuda13_py311
            inputs:
              buildType: current
              downloadType: single
              artifactName: ucxx-wheel-libucxx-x86_64_cuda13_py311
              downloadPath: $(Agent.BuildDirectory)/inputs
          - bash: |-
              exec ucxx-build wheel_ucxx --no-deps --arch x86_64 --runner inplace \
                --log-dir "$LOG_DIR"
            displayName: Build the ucxx wheel
            workingDirectory: $(Agent.BuildDirectory)
            env:
              UCXX_DIR: $(Agent.BuildDirectory)/ucxx
              RAPIDS_CUDA_VERSION: 13.0.2
              RAPIDS_PY_VERSION: '3.11'
              RAPIDS_BLD_OUTPUT_DIR: $(Build.ArtifactStagingDirectory)
              LOG_DIR: $(Common.TestResultsDirectory)
              WHEEL_INPUT_DIR: $(Agent.BuildDirectory)/inputs
              UCXX_BUILD_IMAGE: registry.example.com/ucx/rapidsai-ci-wheel:26.06-cuda13.0.2-py3.11
          - task: PublishBuildArtifacts@1
            displayName: Publish ucxx-wheel-ucxx-x86_64_cuda13_py311
            inputs:
              PathtoPublish: $(Build.ArtifactStagingDirectory)
              ArtifactName: ucxx-wheel-ucxx-x86_64_cuda13_py311
          - task: PublishBuildArtifacts@1
            displayName: Publish the logs
            condition: always()
            inputs:
              PathtoPublish: $(Common.TestResultsDirectory)
              ArtifactName: ucxx-logs-wheel_ucxx-x86_64_cuda13_py311-$(System.JobAttempt)

      - job: wheel_ucxx_aarch64_cuda12_py311
        displayName: UCXX wheel_ucxx (aarch64_cuda12_py311)
        dependsOn:
          - wheel_libucxx_aarch64_cuda12_py311
        timeoutInMinutes: '75'
        pool:
          name: MLNX
          demands:
            - ucx_arm64
        container:
          image: registry.example.com/ucx/rapidsai-ci-wheel:26.06-cuda12.9.1-py3.11
        workspace:
          clean: all
        steps:
          - checkout: ucxx
            path: ucxx
            fetchDepth: '0'
            fetchTags: 'true'
            retryCountOnTaskFailure: '3'
          - task: DownloadBuildArtifacts@1
            displayName: Fetch ucxx-wheel-libucxx-aarch64_cuda12_py311
            inputs:
              buildType: current
              downloadType: single
              artifactName: ucxx-wheel-libucxx-aarch64_cuda12_py311
              downloadPath: $(Agent.BuildDirectory)/inputs
          - bash: |-
              exec ucxx-build wheel_ucxx --no-deps --arch aarch64 --runner inplace \
                --log-dir "$LOG_DIR"
            displayName: Build the ucxx wheel
            workingDirectory: $(Agent.BuildDirectory)
            env:
              UCXX_DIR: $(Agent.BuildDirectory)/ucxx
              RAPIDS_CUDA_VERSION: 12.9.1
              RAPIDS_PY_VERSION: '3.11'
              RAPIDS_BLD_OUTPUT_DIR: $(Build.ArtifactStagingDirectory)
              LOG_DIR: $(Common.TestResultsDirectory)
              WHEEL_INPUT_DIR: $(Agent.BuildDirectory)/inputs
              UCXX_BUILD_IMAGE: registry.example.com/ucx/rapidsai-ci-wheel:26.06-cuda12.9.1-py3.11
          - task: PublishBuildArtifacts@1
            displayName: Publish ucxx-wheel-ucxx-aarch64_cuda12_py311
            inputs:
              PathtoPublish: $(Build.ArtifactStagingDirectory)
              ArtifactName: ucxx-wheel-ucxx-aarch64_cuda12_py311
          - task: PublishBuildArtifacts@1
            displayName: Publish the logs
            condition: always()
            inputs:
              PathtoPublish: $(Common.TestResultsDirectory)
              ArtifactName: ucxx-logs-wheel_ucxx-aarch64_cuda12_py311-$(System.JobAttempt)

      - job: wheel_ucxx_aarch64_cuda13_py311
        displayName: UCXX wheel_ucxx (aarch64_cuda13_py311)
        dependsOn:
          - wheel_libucxx_aarch64_cuda13_py311
        timeoutInMinutes: '75'
        pool:
          name: MLNX
          demands:
            - ucx_arm64
        container:
          image: registry.example.com/ucx/rapidsai-ci-wheel:26.06-cuda13.0.2-py3.11
        workspace:
          clean: all
        steps:
          - checkout: ucxx
            path: ucxx
            fetchDepth: '0'
            fetchTags: 'true'
            retryCountOnTaskFailure: '3'
          - task: DownloadBuildArtifacts@1
            displayName: Fetch ucxx-wheel-libucxx-aarch64_cuda13_py311
            inputs:
              buildType: current
              downloadType: single
              artifactName: ucxx-wheel-libucxx-aarch64_cuda13_py311
              downloadPath: $(Agent.BuildDirectory)/inputs
          - bash: |-
              exec ucxx-build wheel_ucxx --no-deps --arch aarch64 --runner inplace \
                --log-dir "$LOG_DIR"
            displayName: Build the ucxx wheel
            workingDirectory: $(Agent.BuildDirectory)
            env:
              UCXX_DIR: $(Agent.BuildDirectory)/ucxx
              RAPIDS_CUDA_VERSION: 13.0.2
              RAPIDS_PY_VERSION: '3.11'
              RAPIDS_BLD_OUTPUT_DIR: $(Build.ArtifactStagingDirectory)
              LOG_DIR: $(Common.TestResultsDirectory)
              WHEEL_INPUT_DIR: $(Agent.BuildDirectory)/inputs
              UCXX_BUILD_IMAGE: registry.example.com/ucx/rapidsai-ci-wheel:26.06-cuda13.0.2-py3.11
          - task: PublishBuildArtifacts@1
            displayName: Publish ucxx-wheel-ucxx-aarch64_cuda13_py311
            inputs:
              PathtoPublish: $(Build.ArtifactStagingDirectory)
              ArtifactName: ucxx-wheel-ucxx-aarch64_cuda13_py311
          - task: PublishBuildArtifacts@1
            displayName: Publish the logs
            condition: always()
            inputs:
              PathtoPublish: $(Common.TestResultsDirectory)
              ArtifactName: ucxx-logs-wheel_ucxx-aarch64_cuda13_py311-$(System.JobAttempt)

      - job: wheel_distributed_ucxx_x86_64_cuda12_py311
        displayName: UCXX wheel_distributed_ucxx (x86_64_cuda12_py311)
        timeoutInMinutes: '60'
        pool:
          name: MLNX
          demands:
            - ucx_docker -equals yes
        container:
          image: registry.example.com/ucx/rapidsai-ci-wheel:26.06-cuda12.9.1-py3.11
        workspace:
          clean: all
        steps:
          - checkout: ucxx
            path: ucxx
            fetchDepth: '0'
            fetchTags: 'true'
            retryCountOnTaskFailure: '3'
          - bash: |-
              exec ucxx-build wheel_distributed_ucxx --no-deps --arch x86_64 \
                --runner inplace --log-dir "$LOG_DIR"
            displayName: Build the distributed-ucxx wheel
            workingDirectory: $(Agent.BuildDirectory)
            env:
              UCXX_DIR: $(Agent.BuildDirectory)/ucxx
              RAPIDS_CUDA_VERSION: 12.9.1
              RAPIDS_PY_VERSION: '3.11'
              RAPIDS_BLD_OUTPUT_DIR: $(Build.ArtifactStagingDirectory)
              LOG_DIR: $(Common.TestResultsDirectory)
              UCXX_BUILD_IMAGE: registry.example.com/ucx/rapidsai-ci-wheel:26.06-cuda12.9.1-py3.11
          - task: PublishBuildArtifacts@1
            displayName: Publish ucxx-wheel-distributed-ucxx-x86_64_cuda12_py311
            inputs:
              PathtoPublish: $(Build.ArtifactStagingDirectory)
              ArtifactName: ucxx-wheel-distributed-ucxx-x86_64_cuda12_py311
          - task: PublishBuildArtifacts@1
            displayName: Publish the logs
            condition: always()
            inputs:
              PathtoPublish: $(Common.TestResultsDirectory)
              ArtifactName: ucxx-logs-wheel_distributed_ucxx-x86_64_cuda12_py311-$(System.JobAttempt)

      - job: wheel_distributed_ucxx_x86_64_cuda13_py311
        displayName: UCXX wheel_distributed_ucxx (x86_64_cuda13_py311)
        timeoutInMinutes: '60'
        pool:
          name: MLNX
          demands:
            - ucx_docker -equals yes
        container:
          image: registry.example.com/ucx/rapidsai-ci-wheel:26.06-cuda13.0.2-py3.11
        workspace:
          clean: all
        steps:
          - checkout: ucxx
            path: ucxx
            fetchDepth: '0'
            fetchTags: 'true'
            retryCountOnTaskFailure: '3'
          - bash: |-
              exec ucxx-build wheel_distributed_ucxx --no-deps --arch x86_64 \
                --runner inplace --log-dir "$LOG_DIR"
            displayName: Build the distributed-ucxx wheel
            workingDirectory: $(Agent.BuildDirectory)
            env:
              UCXX_DIR: $(Agent.BuildDirectory)/ucxx
              RAPIDS_CUDA_VERSION: 13.0.2
              RAPIDS_PY_VERSION: '3.11'
              RAPIDS_BLD_OUTPUT_DIR: $(Build.ArtifactStagingDirectory)
              LOG_DIR: $(Common.TestResultsDirectory)
              UCXX_BUILD_IMAGE: registry.example.com/ucx/rapidsai-ci-wheel:26.06-cuda13.0.2-py3.11
          - task: PublishBuildArtifacts@1
            displayName: Publish ucxx-wheel-distributed-ucxx-x86_64_cuda13_py311
            inputs:
              PathtoPublish: $(Build.ArtifactStagingDirectory)
              ArtifactName: ucxx-wheel-distributed-ucxx-x86_64_cuda13_py311
          - task: PublishBuildArtifacts@1
            displayName: Publish the logs
            condition: always()
            inputs:
              PathtoPublish: $(Common.TestResultsDirectory)
              ArtifactName: ucxx-logs-wheel_distributed_ucxx-x86_64_cuda13_py311-$(System.JobAttempt)

  - stage: UCXX_tests
    dependsOn:
      - UCXX_build
    condition: not(canceled())
    jobs:
      - job: tests_x86_64_cuda12_py311
        displayName: UCXX tests (x86_64_cuda12_py311)
        condition: |-
          and(not(canceled()),
              eq(stageDependencies.UCXX_build.conda_cpp_x86_64_cuda12_py311.result, 'Succeeded'))
        timeoutInMinutes: '105'
        pool:
          name: MLNX
          demands:
            - ucx_docker -equals yes
        container:
          image: registry.example.com/ucx/rapidsai-ci-conda:26.06
          options: --cap-add=SYS_PTRACE
        workspace:
          clean: all
        steps:
          - checkout: ucxx
            path: ucxx
            fetchDepth: '0'
            fetchTags: 'true'
            retryCountOnTaskFailure: '3'
          - task: DownloadBuildArtifacts@1
            displayName: Fetch ucxx-conda-cpp-x86_64_cuda12_py311
            inputs:
              buildType: current
              downloadType: single
              artifactName: ucxx-conda-cpp-x86_64_cuda12_py311
              downloadPath: $(Agent.BuildDirectory)/inputs
          - bash: |-
              exec ucxx-build test_cpp --no-deps --arch x86_64 --runner inplace \
                --log-dir "$LOG_DIR" --junit "$LOG_DIR/test_cpp.xml"
            displayName: Run the C++ tests, examples and benchmarks on the conda packages
            condition: succeededOrFailed()
            workingDirectory: $(Agent.BuildDirectory)
            env:
              UCXX_DIR: $(Agent.BuildDirectory)/ucxx
              RAPIDS_CUDA_VERSION: 12.9.1
              RAPIDS_PY_VERSION: '3.11'
              RAPIDS_BLD_OUTPUT_DIR: $(Build.ArtifactStagingDirectory)
              LOG_DIR: $(Common.TestResultsDirectory)
              WHEEL_INPUT_DIR: $(Agent.BuildDirectory)/inputs
              IS_GPU: 'false'
              UCXX_BUILD_IMAGE: registry.example.com/ucx/rapidsai-ci-conda:26.06
          - task: PublishTestResults@2
            displayName: Publish the test results
            condition: succeededOrFailed()
            inputs:
              testResultsFormat: JUnit
              searchFolder: $(Common.TestResultsDirectory)
              testResultsFiles: test_*.xml
              mergeTestResults: true
              testRunTitle: UCXX tests (x86_64_cuda12_py311)
          - task: PublishBuildArtifacts@1
            displayName: Publish the logs
            condition: always()
            inputs:
              PathtoPublish: $(Common.TestResultsDirectory)
              ArtifactName: ucxx-logs-tests-x86_64_cuda12_py311-$(System.JobAttempt)

      - job: tests_x86_64_cuda13_py311
        displayName: UCXX tests (x86_64_cuda13_py311)
        condition: |-
          and(not(canceled()),
              eq(stageDependencies.UCXX_build.conda_cpp_x86_64_cuda13_py311.result, 'Succeeded'))
        timeoutInMinutes: '105'
        pool:
          name: MLNX
          demands:
            - ucx_docker -equals yes
        container:
          image: registry.example.com/ucx/rapidsai-ci-conda:26.06
          options: --cap-add=SYS_PTRACE
        workspace:
          clean: all
        steps:
          - checkout: ucxx
            path: ucxx
            fetchDepth: '0'
            fetchTags: 'true'
            retryCountOnTaskFailure: '3'
          - task: DownloadBuildArtifacts@1
            displayName: Fetch ucxx-conda-cpp-x86_64_cuda13_py311
            inputs:
              buildType: current
              downloadType: single
              artifactName: ucxx-conda-cpp-x86_64_cuda13_py311
              downloadPath: $(Agent.BuildDirectory)/inputs
          - bash: |-
              exec ucxx-build test_cpp --no-deps --arch x86_64 --runner inplace \
                --log-dir "$LOG_DIR" --junit "$LOG_DIR/test_cpp.xml"
            displayName: Run the C++ tests, examples and benchmarks on the conda packages
            condition: succeededOrFailed()
            workingDirectory: $(Agent.BuildDirectory)
            env:
              UCXX_DIR: $(Agent.BuildDirectory)/ucxx
              RAPIDS_CUDA_VERSION: 13.2.0
              RAPIDS_PY_VERSION: '3.11'
              RAPIDS_BLD_OUTPUT_DIR: $(Build.ArtifactStagingDirectory)
              LOG_DIR: $(Common.TestResultsDirectory)
              WHEEL_INPUT_DIR: $(Agent.BuildDirectory)/inputs
              IS_GPU: 'false'
              UCXX_BUILD_IMAGE: registry.example.com/ucx/rapidsai-ci-conda:26.06
          - task: PublishTestResults@2
            displayName: Publish the test results
            condition: succeededOrFailed()
            inputs:
              testResultsFormat: JUnit
              searchFolder: $(Common.TestResultsDirectory)
              testResultsFiles: test_*.xml
              mergeTestResults: true
              testRunTitle: UCXX tests (x86_64_cuda13_py311)
          - task: PublishBuildArtifacts@1
            displayName: Publish the logs
            condition: always()
            inputs:
              PathtoPublish: $(Common.TestResultsDirectory)
              ArtifactName: ucxx-logs-tests-x86_64_cuda13_py311-$(System.JobAttempt)

      - job: tests_aarch64_cuda12_py311
        displayName: UCXX tests (aarch64_cuda12_py311)
        condition: |-
          and(not(canceled()),
              eq(stageDependencies.UCXX_build.conda_cpp_aarch64_cuda12_py311.result, 'Succeeded'))
        timeoutInMinutes: '105'
        pool:
          name: MLNX
          demands:
            - ucx_arm64
        container:
          image: registry.example.com/ucx/rapidsai-ci-conda:26.06
          options: --cap-add=SYS_PTRACE
        workspace:
          clean: all
        steps:
          - checkout: ucxx
            path: ucxx
            fetchDepth: '0'
            fetchTags: 'true'
            retryCountOnTaskFailure: '3'
          - task: DownloadBuildArtifacts@1
            displayName: Fetch ucxx-conda-cpp-aarch64_cuda12_py311
            inputs:
              buildType: current
              downloadType: single
              artifactName: ucxx-conda-cpp-aarch64_cuda12_py311
              downloadPath: $(Agent.BuildDirectory)/inputs
          - bash: |-
              exec ucxx-build test_cpp --no-deps --arch aarch64 --runner inplace \
                --log-dir "$LOG_DIR" --junit "$LOG_DIR/test_cpp.xml"
            displayName: Run the C++ tests, examples and benchmarks on the conda packages
            condition: succeededOrFailed()
            workingDirectory: $(Agent.BuildDirectory)
            env:
              UCXX_DIR: $(Agent.BuildDirectory)/ucxx
              RAPIDS_CUDA_VERSION: 12.9.1
              RAPIDS_PY_VERSION: '3.11'
              RAPIDS_BLD_OUTPUT_DIR: $(Build.ArtifactStagingDirectory)
              LOG_DIR: $(Common.TestResultsDirectory)
              WHEEL_INPUT_DIR: $(Agent.BuildDirectory)/inputs
              IS_GPU: 'false'
              UCXX_BUILD_IMAGE: registry.example.com/ucx/rapidsai-ci-conda:26.06
          - task: PublishTestResults@2
            displayName: Publish the test results
            condition: succeededOrFailed()
            inputs:
              testResultsFormat: JUnit
              searchFolder: $(Common.TestResultsDirectory)
              testResultsFiles: test_*.xml
              mergeTestResults: true
              testRunTitle: UCXX tests (aarch64_cuda12_py311)
          - task: PublishBuildArtifacts@1
            displayName: Publish the logs
            condition: always()
            inputs:
              PathtoPublish: $(Common.TestResultsDirectory)
              ArtifactName: ucxx-logs-tests-aarch64_cuda12_py311-$(System.JobAttempt)

      - job: tests_aarch64_cuda13_py311
        displayName: UCXX tests (aarch64_cuda13_py311)
        condition: |-
          and(not(canceled()),
              eq(stageDependencies.UCXX_build.conda_cpp_aarch64_cuda13_py311.result, 'Succeeded'))
        timeoutInMinutes: '105'
        pool:
          name: MLNX
          demands:
            - ucx_arm64
        container:
          image: registry.example.com/ucx/rapidsai-ci-conda:26.06
          options: --cap-add=SYS_PTRACE
        workspace:
          clean: all
        steps:
          - checkout: ucxx
            path: ucxx
            fetchDepth: '0'
            fetchTags: 'true'
            retryCountOnTaskFailure: '3'
          - task: DownloadBuildArtifacts@1
            displayName: Fetch ucxx-conda-cpp-aarch64_cuda13_py311
            inputs:
              buildType: current
              downloadType: single
              artifactName: ucxx-conda-cpp-aarch64_cuda13_py311
              downloadPath: $(Agent.BuildDirectory)/inputs
          - bash: |-
              exec ucxx-build test_cpp --no-deps --arch aarch64 --runner inplace \
                --log-dir "$LOG_DIR" --junit "$LOG_DIR/test_cpp.xml"
            displayName: Run the C++ tests, examples and benchmarks on the conda packages
            condition: succeededOrFailed()
            workingDirectory: $(Agent.BuildDirectory)
            env:
              UCXX_DIR: $(Agent.BuildDirectory)/ucxx
              RAPIDS_CUDA_VERSION: 13.2.0
              RAPIDS_PY_VERSION: '3.11'
              RAPIDS_BLD_OUTPUT_DIR: $(Build.ArtifactStagingDirectory)
              LOG_DIR: $(Common.TestResultsDirectory)
              WHEEL_INPUT_DIR: $(Agent.BuildDirectory)/inputs
              IS_GPU: 'false'
              UCXX_BUILD_IMAGE: registry.example.com/ucx/rapidsai-ci-conda:26.06
          - task: PublishTestResults@2
            displayName: Publish the test results
            condition: succeededOrFailed()
            inputs:
              testResultsFormat: JUnit
              searchFolder: $(Common.TestResultsDirectory)
              testResultsFiles: test_*.xml
              mergeTestResults: true
              testRunTitle: UCXX tests (aarch64_cuda13_py311)
          - task: PublishBuildArtifacts@1
            displayName: Publish the logs
            condition: always()
            inputs:
              PathtoPublish: $(Common.TestResultsDirectory)
              ArtifactName: ucxx-logs-tests-aarch64_cuda13_py311-$(System.JobAttempt)

      - job: tests_x86_64_cuda13_py312
        displayName: UCXX GPU tests (x86_64_cuda13_py312)
        condition: |-
          and(not(canceled()),
              eq(stageDependencies.UCXX_build.conda_cpp_x86_64_cuda13_py311.result, 'Succeeded'),
              eq(stageDependencies.UCXX_build.conda_python_x86_64_cuda13_py311.result, 'Succeeded'),
              eq(stageDependencies.UCXX_build.wheel_libucxx_x86_64_cuda13_py311.result, 'Succeeded'),
              eq(stageDependencies.UCXX_build.wheel_ucxx_x86_64_cuda13_py311.result, 'Succeeded'),
              eq(stageDependencies.UCXX_build.wheel_distributed_ucxx_x86_64_cuda13_py311.result, 'Succeeded'))
        timeoutInMinutes: '585'
        pool:
          name: MLNX
          demands:
            - ucx_gpu -equals yes
        container:
          image: registry.example.com/ucx/rapidsai-ci-conda:26.06
          options: --cap-add=SYS_PTRACE --gpus all --ipc=host --ulimit memlock=-1:-1
        workspace:
          clean: all
        steps:
          - checkout: ucxx
            path: ucxx
            fetchDepth: '0'
            fetchTags: 'true'
            retryCountOnTaskFailure: '3'
          - bash: docker pull registry.example.com/ucx/rapidsai-ci-wheel:26.06-cuda13.0.2-py3.12
            displayName: Pull registry.example.com/ucx/rapidsai-ci-wheel:26.06-cuda13.0.2-py3.12
            target: host
          - task: DownloadBuildArtifacts@1
            displayName: Fetch ucxx-conda-cpp-x86_64_cuda13_py311
            inputs:
              buildType: current
              downloadType: single
              artifactName: ucxx-conda-cpp-x86_64_cuda13_py311
              downloadPath: $(Agent.BuildDirectory)/inputs
          - task: DownloadBuildArtifacts@1
            displayName: Fetch ucxx-conda-python-x86_64_cuda13_py311
            inputs:
              buildType: current
              downloadType: single
              artifactName: ucxx-conda-python-x86_64_cuda13_py311
              downloadPath: $(Agent.BuildDirectory)/inputs
          - task: DownloadBuildArtifacts@1
            displayName: Fetch ucxx-wheel-libucxx-x86_64_cuda13_py311
            inputs:
              buildType: current
              downloadType: single
              artifactName: ucxx-wheel-libucxx-x86_64_cuda13_py311
              downloadPath: $(Agent.BuildDirectory)/inputs
          - task: DownloadBuildArtifacts@1
            displayName: Fetch ucxx-wheel-ucxx-x86_64_cuda13_py311
            inputs:
              buildType: current
              downloadType: single
              artifactName: ucxx-wheel-ucxx-x86_64_cuda13_py311
              downloadPath: $(Agent.BuildDirectory)/inputs
          - task: DownloadBuildArtifacts@1
            displayName: Fetch ucxx-wheel-distributed-ucxx-x86_64_cuda13_py311
            inputs:
              buildType: current
              downloadType: single
              artifactName: ucxx-wheel-distributed-ucxx-x86_64_cuda13_py311
              downloadPath: $(Agent.BuildDirectory)/inputs
          - bash: |-
              exec ucxx-build test_cpp --no-deps --arch x86_64 --runner inplace \
                --log-dir "$LOG_DIR" --junit "$LOG_DIR/test_cpp.xml"
            displayName: Run the C++ tests, examples and benchmarks on the conda packages
            condition: succeededOrFailed()
            workingDirectory: $(Agent.BuildDirectory)
            env:
              UCXX_DIR: $(Agent.BuildDirectory)/ucxx
              RAPIDS_CUDA_VERSION: 13.2.0
              RAPIDS_PY_VERSION: '3.12'
              RAPIDS_BLD_OUTPUT_DIR: $(Build.ArtifactStagingDirectory)
              LOG_DIR: $(Common.TestResultsDirectory)
              WHEEL_INPUT_DIR: $(Agent.BuildDirectory)/inputs
              IS_GPU: 'true'
              UCXX_BUILD_IMAGE: registry.example.com/ucx/rapidsai-ci-conda:26.06
          - bash: |-
              exec ucxx-build test_python --no-deps --arch x86_64 --runner inplace \
                --log-dir "$LOG_DIR" --junit "$LOG_DIR/test_python.xml"
            displayName: Run the Python tests on the conda packages
            condition: succeededOrFailed()
            workingDirectory: $(Agent.BuildDirectory)
            env:
              UCXX_DIR: $(Agent.BuildDirectory)/ucxx
              RAPIDS_CUDA_VERSION: 13.2.0
              RAPIDS_PY_VERSION: '3.12'
              RAPIDS_BLD_OUTPUT_DIR: $(Build.ArtifactStagingDirectory)
              LOG_DIR: $(Common.TestResultsDirectory)
              WHEEL_INPUT_DIR: $(Agent.BuildDirectory)/inputs
              IS_GPU: 'true'
              UCXX_BUILD_IMAGE: registry.example.com/ucx/rapidsai-ci-conda:26.06
          - bash: |-
              exec ucxx-build test_python_distributed --no-deps --arch x86_64 \
                --runner inplace --log-dir "$LOG_DIR" \
                --junit "$LOG_DIR/test_python_distributed.xml"
            displayName: Run the distributed-ucxx tests on the conda packages
            condition: succeededOrFailed()
            workingDirectory: $(Agent.BuildDirectory)
            env:
              UCXX_DIR: $(Agent.BuildDirectory)/ucxx
              RAPIDS_CUDA_VERSION: 13.2.0
              RAPIDS_PY_VERSION: '3.12'
              RAPIDS_BLD_OUTPUT_DIR: $(Build.ArtifactStagingDirectory)
              LOG_DIR: $(Common.TestResultsDirectory)
              WHEEL_INPUT_DIR: $(Agent.BuildDirectory)/inputs
              IS_GPU: 'true'
              UCXX_BUILD_IMAGE: registry.example.com/ucx/rapidsai-ci-conda:26.06
          - bash: |-
              exec docker run --rm --init --user "$UID:${GROUPS[0]}" \
                --workdir "$AGENT_BUILDDIRECTORY" \
                --volume "$AGENT_BUILDDIRECTORY:$AGENT_BUILDDIRECTORY" \
                --volume "$AGENT_TEMPDIRECTORY:$AGENT_TEMPDIRECTORY" --env TF_BUILD \
                --env AGENT_TEMPDIRECTORY --env UCXX_DIR --env RAPIDS_CUDA_VERSION \
                --env RAPIDS_PY_VERSION --env RAPIDS_BLD_OUTPUT_DIR --env WHEEL_INPUT_DIR \
                --env IS_GPU --env UCXX_BUILD_IMAGE \
                --cap-add=SYS_PTRACE --gpus all --ipc=host --ulimit memlock=-1:-1 \
                "$UCXX_BUILD_IMAGE" ucxx-build test_wheel_ucxx --no-deps --arch x86_64 \
                --runner inplace --log-dir "$LOG_DIR" \
                --junit "$LOG_DIR/test_wheel_ucxx.xml"
            displayName: Run the Python tests on the wheels
            condition: succeededOrFailed()
            target: host
            workingDirectory: $(Agent.BuildDirectory)
            env:
              UCXX_DIR: $(Agent.BuildDirectory)/ucxx
              RAPIDS_CUDA_VERSION: 13.0.2
              RAPIDS_PY_VERSION: '3.12'
              RAPIDS_BLD_OUTPUT_DIR: $(Build.ArtifactStagingDirectory)
              LOG_DIR: $(Common.TestResultsDirectory)
              WHEEL_INPUT_DIR: $(Agent.BuildDirectory)/inputs
              IS_GPU: 'true'
              UCXX_BUILD_IMAGE: registry.example.com/ucx/rapidsai-ci-wheel:26.06-cuda13.0.2-py3.12
          - bash: |-
              exec docker run --rm --init --user "$UID:${GROUPS[0]}" \
                --workdir "$AGENT_BUILDDIRECTORY" \
                --volume "$AGENT_BUILDDIRECTORY:$AGENT_BUILDDIRECTORY" \
                --volume "$AGENT_TEMPDIRECTORY:$AGENT_TEMPDIRECTORY" --env TF_BUILD \
                --env AGENT_TEMPDIRECTORY --env UCXX_DIR --env RAPIDS_CUDA_VERSION \
                --env RAPIDS_PY_VERSION --env RAPIDS_BLD_OUTPUT_DIR --env WHEEL_INPUT_DIR \
                --env IS_GPU --env UCXX_BUILD_IMAGE \
                --cap-add=SYS_PTRACE --gpus all --ipc=host --ulimit memlock=-1:-1 \
                "$UCXX_BUILD_IMAGE" ucxx-build test_wheel_distributed_ucxx --no-deps \
                --arch x86_64 --runner inplace --log-dir "$LOG_DIR" \
                --junit "$LOG_DIR/test_wheel_distributed_ucxx.xml"
            displayName: Run the distributed-ucxx tests on the wheels
            condition: succeededOrFailed()
            target: host
            workingDirectory: $(Agent.BuildDirectory)
            env:
              UCXX_DIR: $(Agent.BuildDirectory)/ucxx
              RAPIDS_CUDA_VERSION: 13.0.2
              RAPIDS_PY_VERSION: '3.12'
              RAPIDS_BLD_OUTPUT_DIR: $(Build.ArtifactStagingDirectory)
              LOG_DIR: $(Common.TestResultsDirectory)
              WHEEL_INPUT_DIR: $(Agent.BuildDirectory)/inputs
              IS_GPU: 'true'
              UCXX_BUILD_IMAGE: registry.example.com/ucx/rapidsai-ci-wheel:26.06-cuda13.0.2-py3.12
          - task: PublishTestResults@2
            displayName: Publish the test results
            condition: succeededOrFailed()
            inputs:
              testResultsFormat: JUnit
              searchFolder: $(Common.TestResultsDirectory)
              testResultsFiles: test_*.xml
              mergeTestResults: true
              testRunTitle: UCXX GPU tests (x86_64_cuda13_py312)
          - task: PublishBuildArtifacts@1
            displayName: Publish the logs
            condition: always()
            inputs:
              PathtoPublish: $(Common.TestResultsDirectory)
              ArtifactName: ucxx-logs-tests-x86_64_cuda13_py312-$(System.JobAttempt)

      - job: tests_x86_64_cuda13_py313
        displayName: UCXX GPU tests (x86_64_cuda13_py313)
        condition: |-
          and(not(canceled()),
              eq(stageDependencies.UCXX_build.conda_cpp_x86_64_cuda13_py311.result, 'Succeeded'),
              eq(stageDependencies.UCXX_build.conda_python_x86_64_cuda13_py311.result, 'Succeeded'),
              eq(stageDependencies.UCXX_build.wheel_libucxx_x86_64_cuda13_py311.result, 'Succeeded'),
              eq(stageDependencies.UCXX_build.wheel_ucxx_x86_64_cuda13_py311.result, 'Succeeded'),
              eq(stageDependencies.UCXX_build.wheel_distributed_ucxx_x86_64_cuda13_py311.result, 'Succeeded'))
        timeoutInMinutes: '585'
        pool:
          name: MLNX
          demands:
            - ucx_gpu -equals yes
        container:
          image: registry.example.com/ucx/rapidsai-ci-conda:26.06
          options: --cap-add=SYS_PTRACE --gpus all --ipc=host --ulimit memlock=-1:-1
        workspace:
          clean: all
        steps:
          - checkout: ucxx
            path: ucxx
            fetchDepth: '0'
            fetchTags: 'true'
            retryCountOnTaskFailure: '3'
          - bash: docker pull registry.example.com/ucx/rapidsai-ci-wheel:26.06-cuda13.0.2-py3.13
            displayName: Pull registry.example.com/ucx/rapidsai-ci-wheel:26.06-cuda13.0.2-py3.13
            target: host
          - task: DownloadBuildArtifacts@1
            displayName: Fetch ucxx-conda-cpp-x86_64_cuda13_py311
            inputs:
              buildType: current
              downloadType: single
              artifactName: ucxx-conda-cpp-x86_64_cuda13_py311
              downloadPath: $(Agent.BuildDirectory)/inputs
          - task: DownloadBuildArtifacts@1
            displayName: Fetch ucxx-conda-python-x86_64_cuda13_py311
            inputs:
              buildType: current
              downloadType: single
              artifactName: ucxx-conda-python-x86_64_cuda13_py311
              downloadPath: $(Agent.BuildDirectory)/inputs
          - task: DownloadBuildArtifacts@1
            displayName: Fetch ucxx-wheel-libucxx-x86_64_cuda13_py311
            inputs:
              buildType: current
              downloadType: single
              artifactName: ucxx-wheel-libucxx-x86_64_cuda13_py311
              downloadPath: $(Agent.BuildDirectory)/inputs
          - task: DownloadBuildArtifacts@1
            displayName: Fetch ucxx-wheel-ucxx-x86_64_cuda13_py311
            inputs:
              buildType: current
              downloadType: single
              artifactName: ucxx-wheel-ucxx-x86_64_cuda13_py311
              downloadPath: $(Agent.BuildDirectory)/inputs
          - task: DownloadBuildArtifacts@1
            displayName: Fetch ucxx-wheel-distributed-ucxx-x86_64_cuda13_py311
            inputs:
              buildType: current
              downloadType: single
              artifactName: ucxx-wheel-distributed-ucxx-x86_64_cuda13_py311
              downloadPath: $(Agent.BuildDirectory)/inputs
          - bash: |-
              exec ucxx-build test_cpp --no-deps --arch x86_64 --runner inplace \
                --log-dir "$LOG_DIR" --junit "$LOG_DIR/test_cpp.xml"
            displayName: Run the C++ tests, examples and benchmarks on the conda packages
            condition: succeededOrFailed()
            workingDirectory: $(Agent.BuildDirectory)
            env:
              UCXX_DIR: $(Agent.BuildDirectory)/ucxx
              RAPIDS_CUDA_VERSION: 13.2.0
              RAPIDS_PY_VERSION: '3.13'
              RAPIDS_BLD_OUTPUT_DIR: $(Build.ArtifactStagingDirectory)
              LOG_DIR: $(Common.TestResultsDirectory)
              WHEEL_INPUT_DIR: $(Agent.BuildDirectory)/inputs
              IS_GPU: 'true'
              UCXX_BUILD_IMAGE: registry.example.com/ucx/rapidsai-ci-conda:26.06
          - bash: |-
              exec ucxx-build test_python --no-deps --arch x86_64 --runner inplace \
                --log-dir "$LOG_DIR" --junit "$LOG_DIR/test_python.xml"
            displayName: Run the Python tests on the conda packages
            condition: succeededOrFailed()
            workingDirectory: $(Agent.BuildDirectory)
            env:
              UCXX_DIR: $(Agent.BuildDirectory)/ucxx
              RAPIDS_CUDA_VERSION: 13.2.0
              RAPIDS_PY_VERSION: '3.13'
              RAPIDS_BLD_OUTPUT_DIR: $(Build.ArtifactStagingDirectory)
              LOG_DIR: $(Common.TestResultsDirectory)
              WHEEL_INPUT_DIR: $(Agent.BuildDirectory)/inputs
              IS_GPU: 'true'
              UCXX_BUILD_IMAGE: registry.example.com/ucx/rapidsai-ci-conda:26.06
          - bash: |-
              exec ucxx-build test_python_distributed --no-deps --arch x86_64 \
                --runner inplace --log-dir "$LOG_DIR" \
                --junit "$LOG_DIR/test_python_distributed.xml"
            displayName: Run the distributed-ucxx tests on the conda packages
            condition: succeededOrFailed()
            workingDirectory: $(Agent.BuildDirectory)
            env:
              UCXX_DIR: $(Agent.BuildDirectory)/ucxx
              RAPIDS_CUDA_VERSION: 13.2.0
              RAPIDS_PY_VERSION: '3.13'
              RAPIDS_BLD_OUTPUT_DIR: $(Build.ArtifactStagingDirectory)
              LOG_DIR: $(Common.TestResultsDirectory)
              WHEEL_INPUT_DIR: $(Agent.BuildDirectory)/inputs
              IS_GPU: 'true'
              UCXX_BUILD_IMAGE: registry.example.com/ucx/rapidsai-ci-conda:26.06
          - bash: |-
              exec docker run --rm --init --user "$UID:${GROUPS[0]}" \
                --workdir "$AGENT_BUILDDIRECTORY" \
                --volume "$AGENT_BUILDDIRECTORY:$AGENT_BUILDDIRECTORY" \
                --volume "$AGENT_TEMPDIRECTORY:$AGENT_TEMPDIRECTORY" --env TF_BUILD \
                --env AGENT_TEMPDIRECTORY --env UCXX_DIR --env RAPIDS_CUDA_VERSION \
                --env RAPIDS_PY_VERSION --env RAPIDS_BLD_OUTPUT_DIR --env WHEEL_INPUT_DIR \
                --env IS_GPU --env UCXX_BUILD_IMAGE \
                --cap-add=SYS_PTRACE --gpus all --ipc=host --ulimit memlock=-1:-1 \
                "$UCXX_BUILD_IMAGE" ucxx-build test_wheel_ucxx --no-deps --arch x86_64 \
                --runner inplace --log-dir "$LOG_DIR" \
                --junit "$LOG_DIR/test_wheel_ucxx.xml"
            displayName: Run the Python tests on the wheels
            condition: succeededOrFailed()
            target: host
            workingDirectory: $(Agent.BuildDirectory)
            env:
              UCXX_DIR: $(Agent.BuildDirectory)/ucxx
              RAPIDS_CUDA_VERSION: 13.0.2
              RAPIDS_PY_VERSION: '3.13'
              RAPIDS_BLD_OUTPUT_DIR: $(Build.ArtifactStagingDirectory)
              LOG_DIR: $(Common.TestResultsDirectory)
              WHEEL_INPUT_DIR: $(Agent.BuildDirectory)/inputs
              IS_GPU: 'true'
              UCXX_BUILD_IMAGE: registry.example.com/ucx/rapidsai-ci-wheel:26.06-cuda13.0.2-py3.13
          - bash: |-
              exec docker run --rm --init --user "$UID:${GROUPS[0]}" \
                --workdir "$AGENT_BUILDDIRECTORY" \
                --volume "$AGENT_BUILDDIRECTORY:$AGENT_BUILDDIRECTORY" \
                --volume "$AGENT_TEMPDIRECTORY:$AGENT_TEMPDIRECTORY" --env TF_BUILD \
                --env AGENT_TEMPDIRECTORY --env UCXX_DIR --env RAPIDS_CUDA_VERSION \
                --env RAPIDS_PY_VERSION --env RAPIDS_BLD_OUTPUT_DIR --env WHEEL_INPUT_DIR \
                --env IS_GPU --env UCXX_BUILD_IMAGE \
                --cap-add=SYS_PTRACE --gpus all --ipc=host --ulimit memlock=-1:-1 \
                "$UCXX_BUILD_IMAGE" ucxx-build test_wheel_distributed_ucxx --no-deps \
                --arch x86_64 --runner inplace --log-dir "$LOG_DIR" \
                --junit "$LOG_DIR/test_wheel_distributed_ucxx.xml"
            displayName: Run the distributed-ucxx tests on the wheels
            condition: succeededOrFailed()
            target: host
            workingDirectory: $(Agent.BuildDirectory)
            env:
              UCXX_DIR: $(Agent.BuildDirectory)/ucxx
              RAPIDS_CUDA_VERSION: 13.0.2
              RAPIDS_PY_VERSION: '3.13'
              RAPIDS_BLD_OUTPUT_DIR: $(Build.ArtifactStagingDirectory)
              LOG_DIR: $(Common.TestResultsDirectory)
              WHEEL_INPUT_DIR: $(Agent.BuildDirectory)/inputs
              IS_GPU: 'true'
              UCXX_BUILD_IMAGE: registry.example.com/ucx/rapidsai-ci-wheel:26.06-cuda13.0.2-py3.13
          - task: PublishTestResults@2
            displayName: Publish the test results
            condition: succeededOrFailed()
            inputs:
              testResultsFormat: JUnit
              searchFolder: $(Common.TestResultsDirectory)
              testResultsFiles: test_*.xml
              mergeTestResults: true
              testRunTitle: UCXX GPU tests (x86_64_cuda13_py313)
          - task: PublishBuildArtifacts@1
            displayName: Publish the logs
            condition: always()
            inputs:
              PathtoPublish: $(Common.TestResultsDirectory)
              ArtifactName: ucxx-logs-tests-x86_64_cuda13_py313-$(System.JobAttempt)
